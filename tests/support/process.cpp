#include "tests/support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cctype>
#include <chrono>
#include <fstream>
#include <iterator>
#include <sstream>

#include "util/error.hpp"
#include "util/topology/launcher.hpp"

namespace fabmark::testing {
namespace {

// Open MPI refuses root and more ranks than cores, and lingers after a failure, unless it is told otherwise.
const Words launcher_settings{"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                              "OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_odls_base_sigkill_timeout=0",
                              "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe"};

constexpr std::chrono::seconds time_limit{180};

Words joined(std::initializer_list<Words> parts) {
    Words all;
    for (const Words& part : parts) {
        all.insert(all.end(), part.begin(), part.end());
    }
    return all;
}

const std::string& launcher_version() {
    static const std::string version = run({launcher()[0], "--version"}).out;
    return version;
}

}  // namespace

Words words_of(const std::string& text) {
    std::istringstream stream(text);
    return {std::istream_iterator<std::string>(stream), {}};
}

std::vector<Words> Outcome::rows() const {
    std::vector<Words> found;
    for (const std::string& line : split(out, '\n')) {
        if (const Words words = words_of(line); !words.empty() && std::isdigit(words[0][0]) != 0) {
            found.push_back(words);
        }
    }
    return found;
}

Words Outcome::sizes() const {
    Words found;
    for (const Words& row : rows()) {
        found.push_back(row[0]);
    }
    return found;
}

Words Outcome::errors(const std::string& prefix) const {
    Words lines = split(err, '\n');
    std::erase_if(lines, [&](const std::string& line) { return !line.starts_with(prefix); });
    return lines;
}

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
    return stream << "$ " << outcome.command << "\nstatus " << outcome.status << '\n' << outcome.out << outcome.err;
}

std::filesystem::path build_folder() {
    return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
}

std::filesystem::path source_folder() { return std::filesystem::absolute(environment("srcdir").value_or(".")); }

std::string preload(const std::string& name) {
    return "LD_PRELOAD=" + (build_folder() / "tests" / (name + ".so")).string();
}

Words launcher() { return words_of(environment("MPIEXEC").value_or("mpiexec")); }

bool launcher_is_mpich() { return launcher_version().starts_with("HYDRA"); }

bool launcher_is_open_mpi_4() { return contains(launcher_version(), "OpenRTE"); }

std::string read_file(const std::filesystem::path& path) {
    return concat(std::ifstream(path, std::ios::binary).rdbuf());
}

std::string as_utf16(const std::string& ascii, bool big_endian) {
    std::string bytes = big_endian ? "\xfe\xff" : "\xff\xfe";
    for (const char c : ascii) {
        bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
    }
    return bytes;
}

Outcome run(const Words& command, const Words& environment) {
    const std::string path =
        concat("PATH=", (build_folder() / "bin").string(), ':', fabmark::environment("PATH").value_or(""));
    Words words = joined({{"timeout", "-k", "5", std::to_string(time_limit.count()), "env", path},
                          launcher_settings,
                          environment,
                          command});
    std::vector<char*> argv;
    for (std::string& word : words) {
        argv.push_back(word.data());
    }
    argv.push_back(nullptr);

    const TempFolder folder;
    posix_spawn_file_actions_t files{};
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, folder.path("out").c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, folder.path("err").c_str(), O_WRONLY | O_CREAT, 0600);
    const auto deadline = std::chrono::steady_clock::now() + time_limit;
    pid_t child = 0;
    const int failure = posix_spawnp(&child, argv[0], &files, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    int status = 0;
    // The status does not show a hang: one that takes SIGKILL to end looks like any killed command.
    if (failure != 0 || waitpid(child, &status, 0) != child || std::chrono::steady_clock::now() >= deadline) {
        throw Error("did not start or did not end: ", join(command, " "), '\n', read_file(folder.path("out")),
                    read_file(folder.path("err")));
    }
    return {join(joined({environment, command}), " "), WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
            read_file(folder.path("out")), read_file(folder.path("err"))};
}

Outcome launch(int ranks, const Words& command, const Words& environment) {
    // A later LD_PRELOAD replaces this one.
    const Words yield = ranks > 2 ? Words{preload("yield_when_idle")} : Words{};
    return run(joined({launcher(), {"-n", std::to_string(ranks), "env"}, yield, environment, command}));
}

TempFolder::TempFolder() {
    std::string name = std::filesystem::temp_directory_path() / "fabmark-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        throw Error("cannot make ", name);
    }
    folder_ = name;
}

TempFolder::~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

std::string TempFolder::write(const std::string& name, const std::string& bytes) {
    std::filesystem::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name, std::ios::binary) << bytes;
    return path(name);
}

}  // namespace fabmark::testing

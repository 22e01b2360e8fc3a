// The direction of includes, the archive, and what make install leaves.

#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

#include "c/manual/help.hpp"
#include "config.h"
#include "tests/support/process.hpp"
#include "util/options/help.hpp"
#include "util/options/osu_options.hpp"
#include "util/options/perf_options.hpp"

namespace fabmark::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Relative to `top`.
std::set<std::string> files_in(const fs::path& top, const Words& folders) {
    std::set<std::string> files;
    for (const std::string& folder : folders) {
        for (const auto& entry : fs::recursive_directory_iterator(top / folder)) {
            if (entry.is_symlink() || !entry.is_directory()) {
                files.insert(entry.path().lexically_normal().lexically_relative(top.lexically_normal()));
            }
        }
    }
    return files;
}

bool is_code(const fs::path& path) {
    return path.extension() == ".cpp" || path.extension() == ".hpp" || path.extension() == ".cu";
}

bool may_include(const std::string& file, const std::string& header) {
    static const std::map<std::string, Words> own_headers{{"util", {"util/"}},
                                                          {"mpi", {"mpi/", "util/"}},
                                                          {"xccl", {"xccl/", "mpi/runtime/", "util/"}},
                                                          {"c", {"c/", "xccl/", "mpi/", "util/"}}};
    const std::string name = header.substr(1, header.size() - 2);
    const std::string layer = split(file, '/')[0];
    if (header.starts_with('<') && !own_headers.contains(split(name, '/')[0])) {
        const bool is_mpi = name.starts_with("mpi");
        const bool is_xccl = name.starts_with("nccl") || name.starts_with("rccl");
        return !(layer == "util" && (is_mpi || is_xccl)) && !(layer == "mpi" && is_xccl);
    }
    const Words& allowed = file.starts_with("mpi/runtime/") ? Words{"mpi/runtime/", "util/"} : own_headers.at(layer);
    return name == "config.h" ||
           (name.find("..") == std::string::npos &&
            std::any_of(allowed.begin(), allowed.end(), [&](const auto& folder) { return name.starts_with(folder); }));
}

TEST(Includes, TheRuleRefusesEachWrongWay) {
    EXPECT_FALSE(may_include("util/a.cpp", "<mpi.h>"));
    EXPECT_FALSE(may_include("util/a.cpp", "<nccl.h>"));
    EXPECT_FALSE(may_include("util/a.cpp", "\"mpi/runtime/a.hpp\""));
    EXPECT_FALSE(may_include("util/a.cpp", "\"util/../c/a.hpp\""));
    EXPECT_FALSE(may_include("mpi/a.cpp", "<xccl/a.hpp>"));
    EXPECT_FALSE(may_include("mpi/runtime/a.cpp", "\"mpi/pt2pt/a.hpp\""));
    EXPECT_FALSE(may_include("xccl/a.cpp", "\"mpi/collective/a.hpp\""));
    EXPECT_FALSE(may_include("xccl/a.cpp", "\"c/a.hpp\""));
    EXPECT_FALSE(may_include("c/a.cpp", "\"tests/a.hpp\""));
}

TEST(Includes, RunOneWay) {
    int includes = 0;
    for (const std::string& file : files_in(source_folder(), {"c", "mpi", "util", "xccl"})) {
        for (const std::string& line : split(is_code(file) ? read_file(source_folder() / file) : "", '\n')) {
            if (line.starts_with("#include <") || line.starts_with("#include \"")) {
                EXPECT_TRUE(may_include(file, words_of(line).at(1))) << file << ": " << line;
                ++includes;
            }
        }
    }
    EXPECT_GT(includes, 1000);
}

// Apart from the make that runs the tests.
Outcome make(const Words& arguments) {
    Words command{"make", "-s", "-C", build_folder()};
    command.insert(command.end(), arguments.begin(), arguments.end());
    return run(command, {"MAKEFLAGS="});
}

TEST(Archive, HasEverySourceAndBothHeaderLibraries) {
    const TempFolder folder;
    const Outcome made = make({"distdir", "distdir=" + folder.path("archive")});
    if (made.err.find("The licence of") != std::string::npos) {
        GTEST_SKIP() << made.err;
    }
    ASSERT_EQ(made.status, 0) << made;
    const auto archive = files_in(folder.path("archive"), {"."});
    for (const std::string& file : files_in(source_folder(), {"bench", "c", "m4", "mpi", "tests", "util", "xccl"})) {
        const fs::path kind = fs::path(file).extension();
        const bool is_built = kind == ".o" || kind == ".Po" || kind == ".so" || kind == ".a" || kind == ".d" ||
                              kind == ".log" || kind == ".trs" || file.ends_with("_tests") || file.ends_with('~') ||
                              file.ends_with(".dirstamp") || file.ends_with("embedded.cpp");
        EXPECT_TRUE(is_built || archive.contains(file)) << "no Makefile.inc names " << file;
    }
    for (const char* file : {"LICENSE", "third-party/nlohmann/json.hpp", "third-party/nlohmann/LICENSE",
                             "third-party/toml++/toml.h", "third-party/toml++/LICENSE"}) {
        EXPECT_TRUE(archive.contains(file)) << file;
    }
    EXPECT_TRUE(std::none_of(archive.begin(), archive.end(), [](const auto& file) { return file.ends_with(".o"); }));
    EXPECT_THAT(read_file(source_folder() / "packaging/debian/changelog"), HasSubstr("fabmark (" PACKAGE_VERSION ")"));
}

// What bash offers for the last word of `line`.
Words completions(const std::string& script, const std::string& line) {
    const char* ask = R"(source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
                         _fabmark "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}")";
    Words command{"bash", "-uc", ask, script};
    for (const std::string& word : split(line, ' ')) {
        command.push_back(word);
    }
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.err, "");
    return words_of(outcome.out);
}

class Install : public ::testing::Test {
  protected:
    void step(const char* target) const {
        const Outcome outcome =
            make({target, "DESTDIR=" + stage, "prefix=/my tools", "exec_prefix=/my tools", "bindir=/my tools/bin",
                  "libexecdir=/my tools/libexec", "datarootdir=/my tools/share", "datadir=/my tools/share",
                  "mandir=/my tools/share/man"});
        ASSERT_EQ(outcome.status, 0) << outcome;
    }

    TempFolder folder;
    std::string stage = folder.path("a stage");
    fs::path prefix = stage + "/my tools";
};

TEST_F(Install, GivesEveryNameInAnyFolderCanBeMovedAndUninstallsWhole) {
    ASSERT_NO_FATAL_FAILURE(step("install"));
    const Outcome listed = run({prefix / "bin/fabmark", "list", "--names"});
    EXPECT_THAT(listed.out, HasSubstr("osu_allreduce\n")) << listed;
    EXPECT_TRUE(fs::exists(prefix / "share/doc/fabmark/doc/../c/fabmark/explain/references.toml"));

    const fs::path moved = folder.path("moved");
    fs::rename(prefix, moved);
    const fs::path tree = moved / "libexec/osu-micro-benchmarks/mpi";
    std::set<std::string> in_tree;
    for (const fs::path file : files_in(tree, {"."})) {
        EXPECT_TRUE(fs::exists(tree / file) && fs::exists(moved / "bin" / file.filename())) << file;
        in_tree.insert(file.filename());
    }
    const Words of_mpi = words_of(run({build_folder() / "fabmark-mpi", "--list"}).out + "osu_hello osu_init");
    EXPECT_EQ(in_tree, std::set(of_mpi.begin(), of_mpi.end()));
    for (const std::string& name : words_of(listed.out)) {
        EXPECT_TRUE(fs::exists(moved / "bin" / name)) << name;
    }
    EXPECT_TRUE(fs::exists(tree / "pt2pt/osu_latency"));
    EXPECT_THAT(launch(2, {tree / "pt2pt/persistent/osu_latency_p", "-m", "1"}).sizes(), ElementsAre("1"));
    fs::rename(moved, prefix);

    step("uninstall");
    EXPECT_THAT(files_in(stage, {"."}), IsEmpty());
}

TEST_F(Install, GivesEveryCommandAManPageAndCompletion) {
    if (!fs::exists(build_folder() / "manual")) {
        GTEST_SKIP() << "this build has no man pages";
    }
    ASSERT_NO_FATAL_FAILURE(step("install"));
    for (const std::string& name : files_in(prefix / "bin", {"."})) {
        const std::string page = read_file(prefix / "share/man/man1" / (name + ".1"));
        EXPECT_THAT(page, HasSubstr(".SH NAME\n" + name + " \\- ")) << name;
        EXPECT_TRUE(fs::exists(prefix / "share/bash-completion/completions" / name)) << name;
    }
    EXPECT_THAT(read_file(prefix / "share/man/man1/osu_bw.1"),
                HasSubstr("\\fB\\-\\-window\\-size\\fR \\fICOUNT\\fR\nMessages in flight (default 64)\n"));
    EXPECT_THAT(read_file(prefix / "share/man/man1/fabmark-run.1"), HasSubstr("\\-\\-repeat"));

    const std::string script = prefix / "share/bash-completion/completions/osu_bw";
    EXPECT_THAT(completions(script, "fabmark comp"), ElementsAre("compare"));
    EXPECT_THAT(completions(script, "fabmark compare --tol"), ElementsAre("--tolerance"));
    EXPECT_THAT(completions(script, "fabmark run -n 2 qu"), ElementsAre("quick"));
    EXPECT_THAT(completions(script, "/opt/bin/osu_bw --win"), ElementsAre("--window-size"));
    EXPECT_THAT(completions(script, "osu_latency --win"), IsEmpty());
    EXPECT_THAT(completions(script, "osu_latency -z M"), ElementsAre("M", "MD", "MH"));
    EXPECT_THAT(completions(script, "osu_latency -i "), IsEmpty());
    EXPECT_THAT(completions(script, "osu_mbw_mr --print-rate = "), ElementsAre("0", "1"));
}

TEST(Manual, HelpNeedsNoMpi) {
    // With these, neither Open MPI nor MPICH can start.
    const Words broken{"OMPI_MCA_pml=none", "UCX_TLS=none", "FI_PROVIDER=none"};
    for (const char* name : {"osu_latency", "osu_hello", "osu_init", "osu_xccl_comm", "all_reduce_perf"}) {
        if (fs::exists(build_folder() / "bin" / name)) {
            const Outcome outcome = run({name, "--help"}, broken);
            EXPECT_THAT(outcome.out, HasSubstr("--results")) << outcome;
        }
    }
}

TEST(Manual, NamesEveryOption) {
    const std::string page = read_file(source_folder() / "doc/options.md");
    const std::string nccl_page = read_file(source_folder() / "doc/nccl.md");
    Options osu_options;
    perf::Options perf_options;
    for (const auto& table : {osu_option_table(~0U, osu_options), perf::option_table(perf_options)}) {
        for (const Option& option : table) {
            if (option.letter != 0) {
                EXPECT_THAT(page, HasSubstr(concat("`-", option.letter, "`, `--", option.name)));
            } else if (option.help != "No effect") {
                EXPECT_THAT(page + nccl_page, HasSubstr("--" + option.name));
            }
        }
    }
}

// What a link to each heading of the page has after its #.
Words anchors_in(const fs::path& page) {
    Words anchors;
    for (const std::string& line : split(read_file(page), '\n')) {
        if (line.starts_with("##")) {
            std::string title = lower(line.substr(line.find(' ') + 1));
            std::erase_if(title, [](char c) { return c != '_' && c != '-' && std::ispunct(c) != 0; });
            anchors.push_back(join(split(title, ' '), "-"));
        }
    }
    return anchors;
}

TEST(Manual, EveryLinkLeadsSomewhereAndTheReadmeListsEveryPage) {
    const std::string readme = read_file(source_folder() / "README.md");
    Words pages{"README.md", "CHANGELOG.md"};
    for (const std::string& file : files_in(source_folder(), {"doc"})) {
        if (file.ends_with(".md")) {
            EXPECT_THAT(readme, HasSubstr("](" + file + ")"));
            pages.push_back(file);
        }
    }
    for (const fs::path page : pages) {
        for (const std::string& part : split(read_file(source_folder() / page), ']')) {
            if (part.starts_with('(') && !part.starts_with("(http") && part.find(')') < part.find(' ')) {
                const Words link = split(part.substr(1, part.find(')') - 1), '#');
                const fs::path target = source_folder() / (link[0].empty() ? page : page.parent_path() / link[0]);
                ASSERT_TRUE(fs::exists(target)) << page << " links to " << target;
                if (link.size() > 1) {
                    EXPECT_THAT(anchors_in(target), ::testing::Contains(link[1])) << page << " links to " << target;
                }
            }
        }
    }
}

TEST(Manual, AnyTableOfOptionsIsReadBackFromItsHelp) {
    std::mt19937 random(8);
    const Words words{"-x", "a:", ".", "long_enough_to_fill_a_line", "[MIN:]MAX", "0|1", "it's", "\\n"};
    const auto phrase = [&](std::size_t length) {
        Words some(length);
        std::generate(some.begin(), some.end(), [&] { return words[random() % words.size()]; });
        return join(some, " ");
    };
    for (int round = 0; round < 200; ++round) {
        std::vector<Option> table(1 + random() % 4);
        for (Option& option : table) {
            option = {random() % 2 == 0 ? 'a' : '\0', std::string(1 + random() % 40, 'n'), phrase(random() % 2),
                      phrase(1 + random() % 20)};
        }
        const manual::Help help = manual::read_help("a b", help_text("a b FILE", "Does this.\nAnd that.", table));
        EXPECT_EQ(help.arguments + ';' + help.summary, "FILE;Does this");
        ASSERT_EQ(help.entries.size(), table.size() + 1);
        for (std::size_t i = 0; i < table.size(); ++i) {
            const auto [spellings, value] = manual::read_option(help.entries[i + 1].term);
            EXPECT_EQ(join(spellings, " "), (table[i].letter == 0 ? "--" : "-a --") + table[i].name);
            EXPECT_EQ(value, table[i].value);
            EXPECT_EQ(help.entries[i + 1].text, table[i].help);
        }
        for (const std::string& line : split(manual::man_page(help, ".x"), '\n')) {
            const bool is_request = line.starts_with('.') || line.starts_with('\'');
            EXPECT_TRUE(!is_request || std::string(".TH.nh.ad.SH.TP.PP").find(line.substr(0, 3)) != std::string::npos);
            EXPECT_TRUE(line != "." && line.find("\\n") == std::string::npos) << line;
        }
    }
}

}  // namespace
}  // namespace fabmark::testing

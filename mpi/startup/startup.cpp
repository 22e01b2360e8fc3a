#include "mpi/startup/startup.hpp"

#include "mpi/runtime/run_info.hpp"
#include "mpi/runtime/world.hpp"
#include "util/error.hpp"
#include "util/options/common_options.hpp"
#include "util/options/help.hpp"
#include "util/output.hpp"
#include "util/result/results_file.hpp"

namespace fabmark::mpi {
namespace {

struct StartupOptions {
    CommonOptions common;
    bool sessions = false;
    bool help = false;
    bool version = false;
};

std::vector<Option> option_table(StartupOptions& options) {
    using Text = const std::string&;
    std::vector<Option> table = common_option_table(options.common);
    table.insert(table.end(),
                 {{'I', "session", "", "Start MPI through a session (MPI-4)", [&](Text) { options.sessions = true; }},
                  {'h', "help", "", "Print this help", [&](Text) { options.help = true; }},
                  {'v', "version", "", "Print the version", [&](Text) { options.version = true; }}});
    // Drivers such as Ramble and CloudAI pass every program the same options.
    const auto ignore = [&](char letter, const char* name, const char* value) {
        table.push_back({letter, name, value, "No effect", [](Text) {},
                         [](std::string_view next) { return !next.starts_with('-'); }});
    };
    ignore('z', "tail-lat", "[LIST]");
    ignore('f', "full", "");
    ignore('c', "validation", "[log]");
    ignore('m', "message-size", "SIZES");
    ignore('i', "iterations", "COUNT");
    ignore('x', "warmup", "COUNT");
    ignore('M', "mem-limit", "BYTES");
    ignore('d', "accelerator", "KIND");
    return table;
}

void store(World& world, const StartupOptions& options, const std::string& program, double start_s) {
    Row row;
    row.summary = summarize(world, {}, {{world.max(start_s)}, start_s, {}}, {});
    const RunInfo run = describe_run(world, {options.common.label, gather_placements(world, nullptr), {}, {}});
    world.on_rank_0([&] {
        ResultsFile file(options.common.results_path, run);
        file.add({program, "", {{"sessions", options.sessions}}}, row);
        file.end("ok");
    });
}

std::string init_line(World& world, double start_s) {
    const auto own_ms = static_cast<double>(static_cast<long>(start_s * 1e3));
    const auto least = static_cast<long>(-world.max(-own_ms));
    const auto most = static_cast<long>(world.max(own_ms));
    const long mean = static_cast<long>(world.sum(own_ms)) / world.size();
    return concat("nprocs: ", world.size(), ", min: ", least, " ms, max: ", most, " ms, avg: ", mean, " ms\n");
}

}  // namespace

int startup_main(StartupTest test, const std::vector<std::string>& words) {
    const bool is_hello = test == StartupTest::hello;
    const std::string program = is_hello ? "osu_hello" : "osu_init";
    const std::string heading =
        concat("# ", PACKAGE_STRING, "\n# OSU MPI ", is_hello ? "Hello World" : "Init", " Test v7.5.2\n");
    StartupOptions options;
    const std::vector<Option> table = option_table(options);
    std::string refusal;
    try {
        for (const std::string& word : parse_command_line(words, table)) {
            if (word != "H" && word != "D") {
                throw Error("unexpected word ", quote(word));
            }
        }
    } catch (const Error& error) {
        refusal = error.what();
    }
    if (refusal.empty() && (options.help || options.version)) {
        const char* about = is_hello ? "Starts and ends MPI, and counts the ranks." : "Times the start of MPI.";
        print_once(options.help ? help_text(program + " [options]", about, table) : heading);
        return 0;
    }

    return run_with_mpi({program, options.common.watchdog_s, options.sessions}, [&](const Library& library) {
        if (!refusal.empty()) {
            throw Error::on_all_ranks(refusal);
        }
        std::string text = heading + (is_hello ? concat("This is a test with ", library.size, " processes\n") : "");
        if (!is_hello || !options.common.results_path.empty()) {
            World world(library);
            text += is_hello ? "" : init_line(world, library.start_s);
            if (!options.common.results_path.empty()) {
                store(world, options, program, library.start_s);
            }
        }
        print(library.rank == 0 ? text : "");
        return 0;
    });
}

}  // namespace fabmark::mpi

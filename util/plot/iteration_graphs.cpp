#include "util/plot/iteration_graphs.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>

#include "util/error.hpp"
#include "util/options/osu_values.hpp"
#include "util/options/values.hpp"
#include "util/output.hpp"
#include "util/plot/gnuplot.hpp"
#include "util/topology/launcher.hpp"

namespace fabmark {
namespace {

constexpr const char* png_terminal = "set terminal pngcairo noenhanced size 2048,1080 font ',18'\n";
constexpr const char* pdf_terminal = "set terminal pdfcairo noenhanced size 11in,6in\n";

std::uint64_t screen_size(const char* own_name, const char* slurm_name, std::uint64_t usual) {
    for (const char* name : {own_name, slurm_name}) {
        try {
            if (const auto value = environment(name)) {
                return parse_number(*value, 10, 2000);
            }
        } catch (const Error& error) {
            throw Error(name, ": ", error.what());
        }
    }
    return usual;
}

std::string text_terminal() {
    return concat("set terminal dumb noenhanced size ", screen_size("OMB_COL_SIZE", "SLURM_PTY_WIN_COL", 120) - 2, ',',
                  screen_size("OMB_ROW_SIZE", "SLURM_PTY_WIN_ROW", 40), '\n');
}

}  // namespace

IterationGraphs::IterationGraphs(std::string program, const Options& options)
    : program_(std::move(program)), options_(options) {
    const Graphs& wanted = options.graphs;
    if (wanted.any()) {
        run_gnuplot(concat("set output '/dev/null'\n", wanted.tty ? text_terminal() : "",
                           wanted.png ? png_terminal : "", wanted.pdf ? pdf_terminal : ""));
    }
    if ((wanted.png || wanted.pdf) && access(".", W_OK) != 0) {
        throw Error("-G cannot write to the working folder: ", system_error_text());
    }
}

void IterationGraphs::add(const Row& row) {
    if (row.samples_s.empty() || row.validation == Validation::fail) {
        return;
    }
    const bool is_rate = row.work.messages > 0;
    const auto figure = [&](double seconds) { return is_rate ? row.bandwidth_mbps(seconds) : row.latency_us(seconds); };
    unit_ = is_rate ? "Bandwidth (MB/s)" : "Latency (us)";
    Graph graph{concat(row.point.bytes(), options_.types.size() > 1 ? concat('-', mpi_name_of(row.point.type)) : "",
                       options_.vary_window ? concat("-window", row.point.window) : ""),
                row.point.bytes(), figure(row.summary.ranks.mean_s), ""};
    // No picture is wider than this. Each point is the slowest of those that it stands for, so that stalls show.
    constexpr std::ptrdiff_t most_points = 2000;
    const std::ptrdiff_t count = std::ssize(row.samples_s);
    const std::ptrdiff_t step = (count + most_points - 1) / most_points;
    const auto first = row.samples_s.begin();
    for (std::ptrdiff_t i = 0; i < count; i += step) {
        const auto slowest = std::max_element(first + i, first + std::min(i + step, count));
        graph.points += concat(slowest - first + 1, ' ', std::max(graph.bytes, 1UL), ' ', figure(*slowest), '\n');
    }
    graphs_.push_back(std::move(graph));
}

std::string IterationGraphs::plot(const Graph& graph) const {
    return concat("reset\nset title 'Size: ", graph.name, ", Avg:", fixed(graph.mean), "'\nset xlabel 'Iteration'\n",
                  "set ylabel '", unit_,
                  "'\nset yrange [0:*]\nplot '-' using 1:3 with linespoints pt 7 ps 0.5 notitle\n", graph.points,
                  "e\n");
}

std::vector<IterationGraphs::Page> IterationGraphs::pages() const {
    std::vector<Page> all;
    struct Overview {
        std::string points;
        std::uint64_t least_bytes = UINT64_MAX;
        std::uint64_t most_bytes = 1;
    };
    std::map<int, Overview> overviews;  // 0 of the small sizes, and 1 of the large
    for (const Graph& graph : graphs_) {
        all.push_back({concat(program_, '-', graph.name), plot(graph)});
        Overview& overview = overviews[graph.bytes > 8192 ? 1 : 0];
        overview.points += graph.points + "\n\n";
        overview.least_bytes = std::min(overview.least_bytes, std::max(graph.bytes, 1UL));
        overview.most_bytes = std::max(overview.most_bytes, graph.bytes);
    }
    for (const auto& [number, overview] : overviews) {
        all.push_back({concat(program_, "3D", number),
                       concat("reset\nset title '", program_, "'\nset xlabel 'Iteration'\nset ylabel 'Size (bytes)'\n",
                              "set zlabel '", unit_, "' rotate parallel offset -2\nset grid\nset xyplane 0\n",
                              "set logscale y 2\nset xrange [0:*]\nset zrange [0:*]\nset yrange [",
                              overview.least_bytes, "/1.5:", overview.most_bytes,
                              "*1.5]\nsplot '-' using 1:2:3 with lines palette notitle\n", overview.points, "e\n")});
    }
    return all;
}

std::string IterationGraphs::finish() const {
    const Graphs& wanted = options_.graphs;
    if (graphs_.empty()) {
        return "";
    }
    std::string script;
    if (wanted.png) {
        script += png_terminal;
        for (const Page& page : pages()) {
            script += concat("set output '", page.file, ".png'\n", page.script, "unset output\n");
        }
    }
    if (wanted.pdf) {
        script += concat(pdf_terminal, "set output '", program_, ".pdf'\n");
        for (const Page& page : pages()) {
            script += page.script;
        }
        script += "unset output\n";
    }
    if (wanted.tty) {
        script += text_terminal();
        for (const Graph& graph : graphs_) {
            script += plot(graph);
        }
    }
    // Without the '#', the numbers on the axes would read as rows.
    std::string plots = run_gnuplot(script);
    std::erase(plots, '\f');
    std::string text;
    for (const std::string& line : split(plots, '\n')) {
        text += trim(line).empty() ? "" : "# " + line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
    return text;
}

}  // namespace fabmark

#include "util/result/perf_table.hpp"

#include <cmath>
#include <iomanip>

#include "util/result/remarks.hpp"
#include "util/text.hpp"

namespace fabmark::perf {
namespace {

constexpr const char* replaced_version = "2.19.6";

template <class Value>
std::string right(int width, const Value& value) {
    return concat(std::setw(width), value);
}

template <class Value>
std::string column(int width, const Value& value) {
    return "  " + right(width, value);
}

std::string settings_line(const Options& o) {
    const std::string step = o.step_factor > 1 ? concat(o.step_factor, "(factor)") : concat(o.step_bytes, "(bytes)");
    return concat("# nThread ", o.threads, " nGpus ", o.gpus, " minBytes ", o.min_bytes, " maxBytes ", o.max_bytes,
                  " step: ", step, " warmup iters: ", o.warmup, " iters: ", o.iterations, " agg iters: ", o.aggregated,
                  " validation: ", o.checks, " graph: ", o.graph_launches, " unalign: ", o.unalign, '\n');
}

std::string mode_lines(const Options& o) {
    constexpr std::array waits{"", "wait and barrier after each inner iteration (-m)",
                               "wait after each inner iteration (-m), no barrier",
                               "wait and barrier after each outer iteration (-n); time excludes barrier"};
    std::string lines;
    if (o.blocking != Blocking::no) {
        lines += concat("# Blocking Enabled: ", waits.at(static_cast<std::size_t>(o.blocking)), " \n");
    }
    if (o.per_iteration) {
        lines += concat(
            "# Per-Iteration Report: CUDA event timing; i_* uses max over process rows",
            o.skipped_iterations > 0 ? concat("; summary skips first ", o.skipped_iterations, " iterations") : "",
            " \n");
    }
    if (o.parallel_init) {
        lines += "# Parallel Init Enabled: threads call into NcclInitRank concurrently \n";
    }
    return lines;
}

std::string device_lines(const std::vector<Device>& devices) {
    std::string lines = "#\n# Using devices\n";
    int rank = 0;
    for (const Device& device : devices) {
        lines += concat("#  Rank ", right(2, rank++), " Group ", right(2, device.group), " Pid ", right(6, device.pid),
                        " on ", right(10, printable(device.short_host())), " device ", right(2, device.index), " [",
                        device.bus_id(), "] ", printable(device.name), '\n');
    }
    return lines;
}

std::string label_lines(const Options& o) {
    const auto spaces = [](std::size_t count) { return std::string(count, ' '); };
    std::string names = column(7, o.cpu_time ? "cputime" : "time") + "   algbw   busbw  #wrong";
    std::string units = "     (us)  (GB/s)  (GB/s)        ";
    std::string banner = concat(spaces(62), "out-of-place", spaces(23), "in-place", spaces(10));
    if (o.per_iteration) {
        names += "    i_min    i_max    i_p99    i_cv%";
        units += "     (us)     (us)     (us)      (%)";
        banner = concat(spaces(65), "out-of-place (+ per-iteration)", spaces(32), "in-place (+ per-iteration)");
    }
    return concat("#\n#", banner, "\n#       size         count      type   redop    root", names, names, ' ',
                  o.timestamps ? right(19, "timestamp") : "", "\n#        (B)    (elements)", spaces(26), units, units,
                  ' ', o.timestamps ? right(19, "%Y-%m-%d %H:%M:%S") : "", '\n');
}

std::string figure_columns(const Options& options, const Figures& figures) {
    std::string text = column(7, fitted(figures.shown_us(options), 7)) + column(6, fitted(figures.algbw_gbps, 6)) +
                       column(6, fitted(figures.busbw_gbps, 6)) +
                       (figures.wrong_elements ? column(6, static_cast<double>(*figures.wrong_elements)) : "    N/A");
    if (options.per_iteration) {
        const IterationStats stats(figures.samples_s, options.skipped_iterations);
        for (const double value : {stats.min, stats.max, stats.p99, stats.variation_percent()}) {
            text += column(7, fitted(value, 7));
        }
    }
    return text;
}

std::string amount(std::int64_t bytes) {
    constexpr std::array units{"B", "KB", "MB", "GB"};
    auto value = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; std::abs(value) >= 1024 && unit + 1 < units.size(); ++unit) {
        value /= 1024;
    }
    return concat(fixed(value, value < 10 ? 2 : value < 100 ? 1 : 0), ' ', units.at(unit));
}

std::string memory_line(const MemoryUse& use) {
    return concat("# GPU memory usage     : Initialization ", amount(use.init_bytes), " | User-Allocated ",
                  amount(use.buffer_bytes), " | Collective ", amount(use.collective_bytes), " | Total  ",
                  amount(use.init_bytes + use.buffer_bytes + use.collective_bytes), '\n');
}

const char* verdict(bool is_good) { return is_good ? "OK" : "FAILED"; }

}  // namespace

std::string table_heading(const Options& options, const Opening& opening) {
    return concat("# nccl-tests version ", replaced_version, " nccl-headers=", opening.header_version,
                  " nccl-library=", opening.library_version, "\n# Collective test starting: ", opening.program, '\n',
                  settings_line(options), mode_lines(options), device_lines(opening.devices), label_lines(options));
}

std::string table_row(const Options& options, const TableRow& row) {
    // Ramble reads a row only if it starts with a space.
    return concat(' ', right(11, row.bytes), column(12, row.count), column(8, word_of(row.type)),
                  column(6, word_of(row.reduction)), column(6, row.root), figure_columns(options, row.placements[0]),
                  figure_columns(options, row.placements[1]), options.timestamps ? right(21, local_time()) : "", '\n');
}

std::string table_footer(const Options& options, const std::string& program, const Closing& closing,
                         const std::vector<std::string>& remarks) {
    return concat("# Out of bounds values : ", closing.failed_checks, ' ', verdict(closing.failed_checks == 0),
                  "\n# Avg bus bandwidth    : ", closing.mean_busbw_gbps, ' ',
                  closing.is_fast_enough ? verdict(*closing.is_fast_enough) : "", '\n', comment_lines(remarks),
                  "#\n# Collective test concluded: ", program, '\n',
                  options.memory_report ? memory_line(closing.memory) : "", "#\n",
                  closing.nccl_error.empty() ? "" : "# error: " + printable(closing.nccl_error), '\n');
}

std::string fitted(double value, std::size_t width) {
    for (const int decimals : {2, 1, 0}) {
        if (std::string text = fixed(value, decimals); text.size() <= width) {
            return text;
        }
    }
    return concat(std::scientific, std::setprecision(width > 6 ? 1 : 0), value);
}

}  // namespace fabmark::perf

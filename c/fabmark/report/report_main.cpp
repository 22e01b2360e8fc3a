#include <filesystem>
#include <fstream>
#include <iomanip>

#include "c/fabmark/commands.hpp"
#include "c/fabmark/common/sources.hpp"
#include "c/fabmark/report/page.hpp"
#include "util/error.hpp"
#include "util/output.hpp"

namespace fabmark::command {
namespace {

// `fabmark report -o a.jsonl b.jsonl` must not cost the user a.jsonl.
void require_replaceable(const std::string& path) {
    std::error_code absent;
    std::string start;
    if (std::filesystem::is_regular_file(path, absent)) {
        std::ifstream(path) >> std::setw(16) >> start;
    }
    if (!start.empty() && !start.starts_with('<')) {
        throw Error(quote(path), " exists and is not a web page; name another file with -o");
    }
}

}  // namespace

int report_main(const Words& words) {
    std::string path = "report.html";
    std::string title = "Fabmark report";
    const auto inquiry = parse_inquiry(
        words,
        {{'o', "output", "PAGE", "The file to write (default report.html)", [&](Text v) { path = v; }},
         {0, "title", "TEXT", "The page's heading", [&](Text v) { title = printable(v); }}},
        "report", "One self-contained HTML page of curves, verdicts and set-ups. Two files are also compared.");
    if (!inquiry) {
        return status::pass;
    }
    require_replaceable(path);
    write_file(path, report_page(inquiry->read(), inquiry->hints, title));
    print_error(concat("Wrote ", printable(path), '\n'));
    return status::pass;
}

}  // namespace fabmark::command

#include "c/fabmark/accept/folder.hpp"

#include <cctype>
#include <fstream>
#include <iomanip>

#include "c/fabmark/report/page.hpp"
#include "util/import/read_results.hpp"
#include "util/output.hpp"

namespace fabmark::command::accept {
namespace {

namespace fs = std::filesystem;

// Of two jobs that find a folder empty, only one can make gpus/ in it.
bool claim(const fs::path& folder) {
    std::error_code failure;
    if (fs::exists(folder, failure) && !(fs::is_directory(folder, failure) && fs::is_empty(folder, failure))) {
        return false;
    }
    const bool is_made = fs::create_directories(folder / "gpus", failure);
    if (failure) {
        throw Error("cannot write to ", quote(folder.string()), ": ", failure.message(),
                    "; name a folder with --output");
    }
    return is_made;
}

fs::path claim_folder(const std::string& subcommand, const std::string& path) {
    if (!path.empty()) {
        return claim(path) ? path
                           : throw Error(quote(path), " exists and is not an empty folder; name another with --output");
    }
    const std::string start = subcommand + utc_now("-%Y%m%d-%H%M%S");
    std::string name = start;
    for (int copy = 2; !claim(name); ++copy) {
        name = concat(start, '-', copy);
    }
    return name;
}

std::string as_file_name(const std::string& text) {
    std::string name;
    for (const char letter : text) {
        const auto c = static_cast<unsigned char>(letter);
        const bool is_plain = std::isalnum(c) != 0 || c == '_' || (!name.empty() && (c == '-' || c == '.'));
        name += is_plain ? concat(c) : concat('%', std::hex, std::setw(2), std::setfill('0'), +c);
    }
    return name;
}

}  // namespace

Folder::Folder(std::string subcommand, const std::string& path, const RunInfo& run)
    : subcommand_(std::move(subcommand)),
      path_(claim_folder(subcommand_, path)),
      results_(path_ / "results.jsonl", run) {}

void Folder::add_gpu(const burn::Gpu& gpu) {
    add("_gpu", fields_of(gpu, {{"gpu", csv_paths_.size()}}));
    csv_paths_.push_back(path_ / "gpus" / concat(as_file_name(gpu.host), "-gpu", gpu.index, ".csv"));
    std::string header = "time";
    burn::Sample().each_field([&](const char* name, const auto&) { header += concat(',', name); });
    write_file(csv_paths_.back(), header + '\n', Writing::append);
}

void Folder::add_sample(std::uint64_t gpu, const burn::Sample& sample) {
    add("_sample", fields_of(sample, {{"gpu", gpu}}));
    std::string line = utc_now();
    burn::Sample(sample).each_field([&](const char*, const auto& value) {
        line += burn::is_known(static_cast<double>(value)) ? concat(',', value) : ",";
    });
    // A job may have more GPUs than a process may have open files.
    write_file(csv_paths_.at(gpu), line + '\n', Writing::append);
}

Account Folder::report() const {
    std::ifstream file(path_ / "results.jsonl");
    const std::vector sources{read_results(file, "results.jsonl", "", topic_readers())};
    const Hints hints;
    const std::vector<Occasion> occasions = occasions_in(sources[0], hints);
    // The report before stays whole until this one is.
    write_file(path_ / ".report.html",
               report_page(sources, hints, subcommand_ == "burn" ? "GPU burn" : "Cluster acceptance"));
    fs::rename(path_ / ".report.html", path_ / "report.html");
    return occasions.at(0).topic.account(occasions[0]);
}

}  // namespace fabmark::command::accept

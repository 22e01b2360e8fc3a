#include "util/import/read_results.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <memory>
#include <set>

#include "util/error.hpp"
#include "util/import/csv_reader.hpp"
#include "util/import/json_reader.hpp"
#include "util/import/log_reader.hpp"
#include "util/limits.hpp"
#include "util/options/text_file.hpp"
#include "util/output.hpp"

namespace fabmark {
namespace {

namespace fs = std::filesystem;

// Results files grow large, so they are read piece by piece. Only UTF-16 is held whole, as one long line.
template <class OnLine>
void for_each_line(std::istream& stream, const std::string& name, OnLine on_line) {
    std::string pending;
    std::string chunk(1 << 18, '\0');
    std::optional<bool> is_wide;
    for (bool is_last = false; !is_last;) {
        is_last = !stream.read(chunk.data(), std::ssize(chunk));
        if (is_last && !stream.eof()) {
            throw Error("cannot read it: ", system_error_text());
        }
        const std::string_view fresh(chunk.data(), static_cast<std::size_t>(stream.gcount()));
        is_wide = is_wide.value_or(fresh.substr(0, 4).find('\0') != std::string_view::npos);
        pending += fresh;
        if (pending.size() > limits::input_file_bytes) {
            throw Error("a line, or a file in UTF-16, may have at most ", limits::input_file_bytes, " bytes");
        }
        // A CR at the very end may be half of a CRLF.
        const std::size_t cut = fresh.substr(0, fresh.size() - (fresh.ends_with('\r') ? 1 : 0)).find_last_of("\r\n");
        if (!is_last && (*is_wide || cut == std::string_view::npos)) {
            continue;
        }
        const std::size_t length = pending.size() - (is_last ? 0 : fresh.size() - cut - 1);
        std::string text = pending.substr(0, length);
        pending.erase(0, length);
        if (std::any_of(text.begin(), text.end(),
                        [](char c) { return static_cast<signed char>(c) < ' ' && c != '\n'; })) {
            text = normalize_text(std::move(text), name);
        }
        for (std::string_view rest = text; !rest.empty();) {
            const std::size_t end = std::min(rest.find('\n'), rest.size());
            on_line(rest.substr(0, end));
            rest.remove_prefix(std::min(end + 1, rest.size()));
        }
    }
}

void read_file(std::istream& stream, const std::string& name, const std::string& benchmark, Results& results) {
    Input input{results, name};
    const std::size_t runs_before = results.runs.size();
    const std::size_t warnings_before = results.warnings.size();
    std::unique_ptr<LineReader> reader;
    bool is_log = false;
    try {
        for_each_line(stream, name, [&](std::string_view line) {
            ++input.line;
            if (trim(line).empty()) {
                return;
            }
            // Results may have a title or a comment above them, which until then looks like the start of a log.
            const bool is_open = !reader || (is_log && results.runs.size() == runs_before);
            if (is_open && (is_csv_header(line) || trim(line).starts_with(reader ? "{\"record\"" : "{"))) {
                reader = is_csv_header(line) ? make_csv_reader(input) : make_json_reader(input);
                is_log = false;
            } else if (!reader) {
                reader = make_log_reader(input, benchmark);
                is_log = true;
            }
            reader->read(line);
        });
        if (reader) {
            reader->finish();
        }
    } catch (const Error& error) {
        throw Error(input.line == 0 ? printable(name) : input.place(), ": ", error.what());
    }
    if (results.runs.size() > runs_before) {
        return;
    }
    if (results.warnings.size() > warnings_before) {
        throw Error(results.warnings[warnings_before], "; the file has no complete row");
    }
    throw Error(printable(name), ":1: ",
                reader ? "found neither Fabmark's results nor a row of OMB or nccl-tests" : "the file is empty");
}

void read_path(const std::string& path, const std::string& benchmark, Results& results) {
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        throw Error("cannot read ", quote(path), ": ", system_error_text());
    }
    read_file(file, path, benchmark, results);
}

void keep_runs(Results& results, const std::vector<bool>& is_kept) {
    std::vector<std::size_t> new_index;
    std::vector<StoredRun> kept;
    for (StoredRun& run : results.runs) {
        new_index.push_back(kept.size());
        if (is_kept[new_index.size() - 1]) {
            kept.push_back(std::move(run));
        }
    }
    results.runs = std::move(kept);
    for (Series& series : results.series) {
        std::erase_if(series.readings, [&](const Reading& reading) { return !is_kept[reading.run]; });
        for (Reading& reading : series.readings) {
            reading.run = new_index[reading.run];
        }
    }
    std::erase_if(results.series, [](const Series& series) { return series.readings.empty(); });
}

// A copy would count as a second launch that agrees perfectly with the first.
void drop_copies(Results& results) {
    std::vector<double> sums(results.runs.size());
    for (const Series& series : results.series) {
        for (const Reading& reading : series.readings) {
            sums[reading.run] += reading.figure;
        }
    }
    std::set<std::tuple<std::string, double, std::uint64_t>> seen;
    std::vector<bool> is_kept;
    for (const StoredRun& run : results.runs) {
        is_kept.push_back(run.id.empty() || seen.emplace(run.id, sums[is_kept.size()], run.own_records).second);
        if (!is_kept.back()) {
            results.warn(run.source, "this launch was already read, and counts once");
        }
    }
    keep_runs(results, is_kept);
}

void keep_label(Results& results, const std::string& label) {
    std::set<std::string> labels;
    std::vector<bool> is_kept;
    for (const StoredRun& run : results.runs) {
        labels.insert(quote(run.label));
        is_kept.push_back(run.label == label);
    }
    keep_runs(results, is_kept);
    if (results.runs.empty()) {
        throw Error(printable(results.name), ": no launch has the label ", quote(label), "; there are ",
                    join(labels, ", "));
    }
}

// The shortest start of `source` that is a file and is followed by '@'. All of it, if that is a file or none is.
std::string path_in(const std::string& source) {
    std::error_code absent;
    for (std::size_t at = source.find('@'); at != std::string::npos && !fs::exists(source, absent);
         at = source.find('@', at + 1)) {
        if (fs::exists(source.substr(0, at), absent)) {
            return source.substr(0, at);
        }
    }
    return source;
}

}  // namespace

Results read_results(std::istream& stream, const std::string& name, const std::string& benchmark,
                     const OwnReaders& readers) {
    Results results;
    results.own_readers = readers;
    results.name = name;
    read_file(stream, name, benchmark, results);
    drop_copies(results);
    return results;
}

Results read_results(const std::string& source, const std::string& benchmark, const OwnReaders& readers) {
    Results results;
    results.own_readers = readers;
    results.name = source;
    const std::string path = path_in(source);
    std::error_code not_a_folder;
    std::set<std::string> files;
    for (const auto& entry : fs::directory_iterator(path, not_a_folder)) {
        const bool is_report = entry.path().extension() == ".html";
        if (entry.is_regular_file() && !entry.path().filename().string().starts_with('.') && !is_report) {
            files.insert(entry.path());
        }
    }
    for (const std::string& file : files.empty() ? std::set{path} : files) {
        read_path(file, benchmark, results);
    }
    drop_copies(results);
    if (path != source) {
        keep_label(results, source.substr(path.size() + 1));
    }
    return results;
}

}  // namespace fabmark

#include "util/import/log_reader.hpp"

#include <filesystem>

#include "util/import/nccl_log.hpp"
#include "util/import/osu_log.hpp"
#include "util/text.hpp"

namespace fabmark {
namespace {

class LogReader final : public LineReader {
  public:
    LogReader(const Input& input, const std::string& benchmark) : context_{input, benchmark} {}

    void read(std::string_view raw) override {
        constexpr std::size_t longest_line = 1 << 16;  // of anything that either suite prints
        const LogLine line(raw.substr(0, longest_line));
        if (line.words.empty()) {
            return;
        }
        if (line.starts("# Fabmark ")) {
            nccl_.finish();
            osu_.finish();
            read_banner(line);
        } else if (osu_.read_comment(line)) {
            nccl_.finish();
        } else if (!starts_nccl_row(line.words) && osu_.read_row(line)) {
            return;
        } else if (!nccl_.read(line)) {
            note_program(line);
        } else if (!line.has("NCCL ")) {  // NCCL also logs among the rows of osu_xccl_*
            osu_.finish();
        }
    }

    void finish() override { nccl_.finish(); }

  private:
    // "# Fabmark 0.1.0: 2 ranks on 1 node, host and device buffers, results checked".
    void read_banner(const LogLine& line) {
        const auto& words = line.words;
        if (words.size() < 9 || !count_in(words[3]) || !count_in(words[6])) {
            return;
        }
        context_.run.setup[setup_names::program] = "Fabmark " + words[2].substr(0, words[2].size() - 1);
        context_.traits = {{"ranks", words[3]}, {"nodes", words[6]}};
        if (line.has(" buffers,")) {
            context_.traits["buffers"] = concat(words[8], ',', line.has(" and ") ? line.word_after(" and ") : words[8]);
        }
        osu_.expect_checked_rows(line.has("results checked"));
    }

    void note_program(const LogLine& line) {
        for (const std::string& word : line.words) {
            const std::string name = std::filesystem::path(word).filename();
            const bool is_plain = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
            if (is_plain && (name.starts_with("osu_") || name.ends_with("_perf") || name.ends_with("_perf_mpi"))) {
                context_.mentioned_program = name;
            }
        }
    }

    LogContext context_;
    OsuLog osu_{context_};
    NcclLog nccl_{context_};
};

}  // namespace

std::unique_ptr<LineReader> make_log_reader(const Input& input, const std::string& benchmark) {
    return std::make_unique<LogReader>(input, benchmark);
}

}  // namespace fabmark

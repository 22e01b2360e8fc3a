#include "util/output.hpp"

#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "util/error.hpp"

namespace fabmark {
namespace {

bool try_write(int descriptor, std::string_view text) {
    while (!text.empty()) {
        const ssize_t written = ::write(descriptor, text.data(), text.size());
        if (written >= 0) {
            text.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno != EINTR && errno != EAGAIN) {
            return false;
        }
    }
    return true;
}

}  // namespace

void write_all(int descriptor, std::string_view text, const std::string& name) {
    if (!try_write(descriptor, text)) {
        throw Error("cannot write to ", name, ": ", system_error_text());
    }
}

void write_file(const std::string& path, std::string_view text, Writing how) {
    std::ofstream file(path, how == Writing::append ? std::ios::app : std::ios::trunc);
    file << text;
    file.close();
    if (!file) {
        throw Error("cannot write to ", quote(path), ": ", system_error_text());
    }
}

void print(std::string_view text) { write_all(STDOUT_FILENO, text, "standard output"); }

void print_error(std::string_view text) { try_write(STDERR_FILENO, text); }

std::string system_error_text() { return std::generic_category().message(errno); }

}  // namespace fabmark

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fabmark {

// Unbuffered, so that a row is whole in a merged stream and survives any ending. `name` is for the error message.
void write_all(int descriptor, std::string_view text, const std::string& name);

enum class Writing : std::uint8_t { replace, append };

// Also closes the file, since a network file system may report a full disk only then.
void write_file(const std::string& path, std::string_view text, Writing how = Writing::replace);

void print(std::string_view text);

// Writes to standard error and ignores failure. Safe in a signal handler.
void print_error(std::string_view text);

// The text of the current errno.
std::string system_error_text();

}  // namespace fabmark

#pragma once

#include <string>

namespace fabmark {

// The text of a file as UTF-8, however it was saved: with a byte order mark, as UTF-16, with CRLF or CR line ends,
// with no-break spaces. Throws if it cannot be read or is longer than limits::input_file_bytes.
std::string read_text_file(const std::string& path);

// The same for the bytes of a file. Lines end in LF. `name` is for the error message.
std::string normalize_text(std::string bytes, const std::string& name);

}  // namespace fabmark

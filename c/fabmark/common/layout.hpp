#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Figures and tables for people to read.
namespace fabmark::command {

using Table = std::vector<std::vector<std::string>>;

// Splits at runs of spaces.
std::vector<std::string> words_in(const std::string& text);

// `alignment` has an l or an r for each column.
std::string table_text(const Table& rows, std::string_view alignment, std::string_view indent = "  ");

// `label`, then `text` broken at spaces to fit a terminal, with every line starting at `column`.
std::string hanging(const std::string& label, const std::string& text, std::size_t column);

// "32 MiB", or "1000 B" if no larger unit divides it.
std::string size_text(std::uint64_t bytes);

// "24.2 GB/s", "23.9 MB/s".
std::string rate_text(double gb_per_s);

// "400 Gb/s", "200 Mb/s".
std::string bits_text(double gbps);

std::string percent_text(double share);

// Printable, and cut short if it is long.
std::string shortened(const std::string& text, std::size_t longest = 100);

}  // namespace fabmark::command

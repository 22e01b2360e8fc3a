#pragma once

#include <string>

namespace fabmark {

// Runs a script, and returns what it prints. A script must hold none of a user's text: gnuplot runs commands that it
// finds in strings. Throws if gnuplot is missing or fails.
std::string run_gnuplot(const std::string& script);

}  // namespace fabmark

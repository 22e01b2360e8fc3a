#pragma once

#include "c/fabmark/explain/expectation.hpp"

namespace fabmark::command {

// The whole page, which loads nothing and runs no script. Two sources are also compared.
std::string report_page(const std::vector<Results>& sources, const Hints& hints, const std::string& title);

}  // namespace fabmark::command

#pragma once

#include <string>
#include <vector>

#include "util/measure/team.hpp"
#include "util/result/row.hpp"

namespace fabmark {

// Says where a stall or one slow rank has moved a row's mean. Empty for most rows. `where` names the row, as in
// "At 8 bytes".
std::vector<std::string> remarks_on(const Row& row, const Team& team, const std::string& where);

// Each text as a line that starts with "# ".
std::string comment_lines(const std::vector<std::string>& texts);

}  // namespace fabmark

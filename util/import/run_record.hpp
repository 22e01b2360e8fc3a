#pragma once

#include <optional>
#include <string_view>

#include "util/import/stored.hpp"

namespace fabmark {

// The label, set-up and links that a run record tells of. Empty if it is not whole.
std::optional<StoredRun> read_run_record(std::string_view json);

}  // namespace fabmark

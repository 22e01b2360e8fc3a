#pragma once

#include <string>

#include "util/measure/checking.hpp"
#include "util/result/row.hpp"

// The files of -clog.
namespace fabmark {

// Throws if the folder has files in it, so that old logs are neither lost nor taken for new ones, or cannot be made.
void make_mismatch_folder(const std::string& folder);

// Writes FOLDER/log-RANK.log if this rank found wrong data.
void write_mismatch_log(const std::string& folder, int rank, const Row& row, const Checks& checks);

}  // namespace fabmark

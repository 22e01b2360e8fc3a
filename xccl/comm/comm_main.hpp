#pragma once

#include <string>
#include <vector>

namespace fabmark::xccl {

constexpr const char* comm_program = "osu_xccl_comm";

// Its main. `words` is the command line without the program's name.
int comm_main(const std::vector<std::string>& words);

}  // namespace fabmark::xccl

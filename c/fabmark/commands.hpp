#pragma once

#include "c/fabmark/common/command.hpp"

// The subcommands that need neither MPI nor a GPU. Each takes the words after its name, and returns the exit status.
namespace fabmark::command {

int compare_main(const Words& words);
int explain_main(const Words& words);
int report_main(const Words& words);

}  // namespace fabmark::command

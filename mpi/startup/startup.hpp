#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fabmark::mpi {

enum class StartupTest : std::uint8_t { hello, init };

// osu_hello, which is timed from outside and so does nothing else, and osu_init. `words` lacks the program's name.
int startup_main(StartupTest test, const std::vector<std::string>& words);

}  // namespace fabmark::mpi

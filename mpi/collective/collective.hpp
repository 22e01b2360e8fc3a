#pragma once

#include <cstdint>
#include <span>

#include "mpi/collective/forms.hpp"
#include "util/pattern/pattern.hpp"

namespace fabmark::mpi {

enum class Mode : std::uint8_t { blocking, nonblocking, persistent };

// Which argument -l replaces with MPI_IN_PLACE.
enum class InPlace : std::uint8_t { never, send, recv, one_buffer_always };

// The offsets that the calls take as int, and that can therefore overflow before any count does.
enum class Offsets : std::uint8_t { none, elements, bytes };

// One collective in all its forms.
struct Collective {
    const char* name;   // as in osu_NAME
    const char* title;  // as in "MPI TITLE Latency Test"
    const Pattern& pattern;
    InPlace in_place = InPlace::never;
    Offsets offsets = Offsets::none;
    Forms calls;
};

std::span<const Collective> collectives();

}  // namespace fabmark::mpi

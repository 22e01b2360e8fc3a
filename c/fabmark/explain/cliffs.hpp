#pragma once

#include "c/fabmark/common/command.hpp"
#include "c/fabmark/common/curve.hpp"

namespace fabmark::command {

// The few places, in order of size, where a curve departs most from a smooth one. Its figures are MB/s or microseconds.
Words cliffs_in(const Curve& curve, bool is_rate);

}  // namespace fabmark::command

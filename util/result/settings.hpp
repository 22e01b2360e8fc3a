#pragma once

#include <map>
#include <string>
#include <string_view>

namespace fabmark {

// Whether a variable tunes MPI, NCCL, UCX, libfabric or CUDA, and holds neither a secret nor a launch's own wiring.
bool is_recorded_setting(std::string_view name);

// Those variables of this process. Nothing else from the environment may reach any output.
std::map<std::string, std::string> recorded_settings();

// Sets a variable for Fabmark's own use. What is recorded stays as the user had it. Call it before threads start.
void set_unrecorded_variable(const std::string& name, const std::string& value);

}  // namespace fabmark

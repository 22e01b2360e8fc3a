#include "util/measure/activity.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <tuple>

#include "util/text.hpp"

namespace fabmark {

void Activity::store(Text& text, std::string_view value) {
    const std::lock_guard lock(mutex_);
    text.at(value.copy(text.data(), text.size() - 1)) = '\0';
}

void Activity::set_identity(std::string_view identity) { store(identity_, identity); }

void Activity::set_phase(std::string_view phase) {
    store(phase_, phase);
    note_other_progress();
}

void Activity::note_device_memory(const std::byte* data, std::uint64_t bytes) {
    const std::lock_guard lock(mutex_);
    device_ranges_.at(device_allocations_++ % device_ranges_.size()) = {reinterpret_cast<std::uintptr_t>(data), bytes};
}

bool Activity::is_device_memory(const void* address) const {
    return std::any_of(device_ranges_.begin(), device_ranges_.end(), [&](const Range& range) {
        return reinterpret_cast<std::uintptr_t>(address) - range.start < range.bytes;
    });
}

void Activity::print_failure_line() const {
    if (failure_line_[0] != '\0') {
        std::ignore = write(STDOUT_FILENO, failure_line_.data(), std::strlen(failure_line_.data()));
    }
}

std::string Activity::report(std::string_view event) const {
    const std::lock_guard lock(mutex_);
    return concat(identity(), ' ', event, " while ", phase());
}

}  // namespace fabmark

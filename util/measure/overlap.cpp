#include "util/measure/overlap.hpp"

#include "util/stats/stats.hpp"

namespace fabmark {

BusyLoop::BusyLoop(const Options& options, Accelerator* gpu)
    : target_(options.busy_target),
      test_calls_(options.test_calls),
      gpu_(gpu),
      array_bytes_(options.busy_elements * sizeof(float)) {
    if (target_ != BusyTarget::cpu) {
        Memory& memory = gpu_->memory(Place::device);
        array_ = Buffer(memory, array_bytes_);
        memory.write({array_.start().data, array_bytes_}, {.type = DataType::float32});
        // The first launch loads the kernel.
        run(0);
    }
}

void BusyLoop::run(double seconds) {
    const Instant start = now();
    if (target_ != BusyTarget::cpu) {
        gpu_->start_work({array_.start().data, array_bytes_}, seconds);
    }
    while (target_ != BusyTarget::gpu && seconds_since(start) < seconds) {
    }
    if (target_ != BusyTarget::cpu) {
        gpu_->finish_work();
    }
}

double RecentMedian::add(double value) {
    values_.at(added_++ % values_.size()) = value;
    auto recent = values_;
    return stats::percentile({recent.data(), std::min(added_, recent.size())}, 50);
}

}  // namespace fabmark

#include "util/topology/rank_gpu.hpp"

#include "util/error.hpp"
#include "util/topology/launcher.hpp"

namespace fabmark {

void RankGpu::open() {
    try {
        accelerator_ = open_accelerator(local_rank().value_or(0) % accelerator_count());
    } catch (const Error& error) {
        failure_ = error.what();
    }
}

Accelerator& RankGpu::get() {
    if (!accelerator_) {
        throw Error(failure_);
    }
    in_use_ = true;
    return *accelerator_;
}

}  // namespace fabmark

// The back end of a host-only build.

#include "util/error.hpp"
#include "util/memory/accelerator.hpp"

namespace fabmark {
namespace {

[[noreturn]] void refuse() {
    throw Error(
        "this build has no GPU support; configure it with --enable-cuda, or set FABMARK_HOST_ONLY=1 to measure "
        "host buffers instead");
}

}  // namespace

std::string_view accelerator_name() { return ""; }

int accelerator_count() { refuse(); }

std::unique_ptr<Accelerator> open_accelerator(int /*index*/) { refuse(); }

std::string accelerator_versions() { refuse(); }

}  // namespace fabmark

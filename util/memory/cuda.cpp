// The CUDA back end.

#include <algorithm>
#include <array>
#include <iomanip>
#include <map>
#include <optional>

#include "util/measure/activity.hpp"
#include "util/measure/clock.hpp"
#include "util/memory/accelerator.hpp"
#include "util/memory/cuda_call.hpp"
#include "util/memory/cuda_kernels.hpp"
#include "util/validate/host_content.hpp"

namespace fabmark {
namespace {

// One GPU's stream, a flag in host memory for its kernels to raise, and room on the GPU for them to count in.
class Queue {
  public:
    explicit Queue(int device) : device_(device) {
        FABMARK_CUDA(cudaSetDevice, device);
        FABMARK_CUDA(cudaStreamCreateWithFlags, &stream_, cudaStreamNonBlocking);
        FABMARK_CUDA(cudaHostAlloc, &flag_, sizeof *flag_, cudaHostAllocMapped);
        FABMARK_CUDA(cudaMalloc, &differences_, sizeof *differences_);
    }
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;
    ~Queue() {
        cudaFree(differences_);
        cudaFreeHost(flag_);
        cudaStreamDestroy(stream_);
    }

    void make_current() const { FABMARK_CUDA(cudaSetDevice, device_); }

    [[nodiscard]] cudaStream_t stream() const {
        make_current();
        return stream_;
    }

    void wait() const { FABMARK_CUDA(cudaStreamSynchronize, stream_); }
    [[nodiscard]] int* flag() const { return flag_; }
    [[nodiscard]] Differences* differences() const { return differences_; }

  private:
    int device_;
    cudaStream_t stream_ = nullptr;
    int* flag_ = nullptr;
    Differences* differences_ = nullptr;
};

class CudaMemory final : public Memory {
  public:
    CudaMemory(Queue& queue, Place place) : queue_(queue), place_(place) {}

    [[nodiscard]] Place place() const override { return place_; }

    std::byte* allocate(std::uint64_t bytes) override {
        queue_.make_current();
        std::byte* data = nullptr;
        const cudaError_t status = is_managed(place_) ? cudaMallocManaged(&data, bytes) : cudaMalloc(&data, bytes);
        if (status != cudaSuccess) {
            throw Error("cannot allocate ", bytes, " bytes of ", name_of(place_), " memory (",
                        cudaGetErrorString(status), "); lower the largest message size");
        }
        if (place_ == Place::device) {
            activity().note_device_memory(data, bytes);
        }
        return data;
    }

    void release(std::byte* data) noexcept override { cudaFree(data); }

    void write(std::span<std::byte> block, const Content& content) override {
        if (place_ == Place::managed_on_host) {
            write_on_host(block, content);
        } else {
            FABMARK_CUDA(kernels::write, block.data(), block.size(), content, queue_.stream());
        }
    }

    void finish_writes() override { queue_.wait(); }

    bool holds(std::span<const std::byte> block, const Content& content) override {
        if (place_ == Place::managed_on_host) {
            return holds_on_host(block, content);
        }
        *queue_.flag() = 0;
        FABMARK_CUDA(kernels::compare, block.data(), block.size(), content, queue_.flag(), queue_.stream());
        queue_.wait();
        return *queue_.flag() == 0;
    }

    Differences differences(std::span<const std::byte> block, const Content& content) override {
        Differences found;
        copy(queue_.differences(), &found, sizeof found);
        FABMARK_CUDA(kernels::count_differences, block.data(), block.size(), content, queue_.differences(),
                     queue_.stream());
        copy(&found, queue_.differences(), sizeof found);
        return found;
    }

    void copy(void* to, const void* from, std::uint64_t bytes) override {
        FABMARK_CUDA(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault, queue_.stream());
        queue_.wait();
    }

    void touch(std::span<std::byte> block) override {
        constexpr std::size_t prefetch_above_bytes = 131072;
        constexpr std::size_t cache_line_bytes = 64;
        if (place_ == Place::managed_on_device) {
            FABMARK_CUDA(kernels::touch, block.data(), block.size(), queue_.stream());
            queue_.wait();
        } else if (block.size() > prefetch_above_bytes) {
            prefetch_to_host(block);
        } else {
            for (std::size_t i = 0; i < block.size(); i += cache_line_bytes) {
                volatile std::byte& byte = block[i];
                const std::byte value = byte;
                byte = value;
            }
        }
    }

    // The quickest of many empty touches: subtracting more than the least possible cost could yield a negative time.
    double touch_overhead_s() override {
        if (place_ != Place::managed_on_device) {
            return 0;
        }
        if (!touch_overhead_s_) {
            std::array<double, 100> seconds{};
            for (double& sample : seconds) {
                const Instant start = now();
                touch({});
                sample = seconds_since(start);
            }
            touch_overhead_s_ = *std::min_element(seconds.begin(), seconds.end());
        }
        return *touch_overhead_s_;
    }

  private:
    void prefetch_to_host(std::span<std::byte> block) {
#if CUDART_VERSION >= 13000
        const cudaMemLocation host{cudaMemLocationTypeHost, 0};
        FABMARK_CUDA(cudaMemPrefetchAsync, block.data(), block.size(), host, 0, queue_.stream());
#else
        FABMARK_CUDA(cudaMemPrefetchAsync, block.data(), block.size(), cudaCpuDeviceId, queue_.stream());
#endif
        queue_.wait();
    }

    Queue& queue_;
    Place place_;
    std::optional<double> touch_overhead_s_;
};

// As nvidia-smi prints it.
std::string uuid_text(const cudaUUID_t& uuid) {
    std::string text = "GPU";
    for (std::size_t i = 0; i < sizeof uuid.bytes; ++i) {
        text += concat(i == 0 || i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", std::hex, std::setw(2),
                       std::setfill('0'), +static_cast<unsigned char>(uuid.bytes[i]));
    }
    return text;
}

class CudaAccelerator final : public Accelerator {
  public:
    explicit CudaAccelerator(int index) : queue_(index) {
        cudaDeviceProp properties{};
        FABMARK_CUDA(cudaGetDeviceProperties, &properties, index);
        FABMARK_CUDA(cudaDeviceGetAttribute, &clock_khz_, cudaDevAttrClockRate, index);
        std::array<char, 32> pci_address{};
        FABMARK_CUDA(cudaDeviceGetPCIBusId, pci_address.data(), pci_address.size(), index);
        info_ = {index, properties.name, uuid_text(properties.uuid), pci_address.data(), properties.integrated != 0};
    }

    [[nodiscard]] const DeviceInfo& info() const override { return info_; }

    std::uint64_t free_bytes() override {
        queue_.make_current();
        std::size_t free = 0;
        std::size_t total = 0;
        FABMARK_CUDA(cudaMemGetInfo, &free, &total);
        return free;
    }

    void make_current() const override { queue_.make_current(); }

    Memory& memory(Place place) override { return memories_.try_emplace(place, queue_, place).first->second; }

    void start_work(std::span<std::byte> array, double seconds) override {
        FABMARK_CUDA(kernels::work, reinterpret_cast<float*>(array.data()), array.size() / sizeof(float),
                     static_cast<std::int64_t>(seconds * 1e3 * clock_khz_), queue_.stream());
    }

    void finish_work() override { queue_.wait(); }

  private:
    Queue queue_;
    DeviceInfo info_;
    int clock_khz_ = 0;
    std::map<Place, CudaMemory> memories_;
};

std::string version_text(int version) { return concat(version / 1000, '.', version % 1000 / 10); }

}  // namespace

std::string_view accelerator_name() { return "cuda"; }

int accelerator_count() {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess || count == 0) {
        int driver = 0;
        cudaDriverGetVersion(&driver);
        throw Error("no usable GPU (", driver == 0 ? "no NVIDIA driver is loaded" : cudaGetErrorString(status),
                    "); run on a node with a GPU, check CUDA_VISIBLE_DEVICES, or measure host buffers");
    }
    return count;
}

std::unique_ptr<Accelerator> open_accelerator(int index) { return std::make_unique<CudaAccelerator>(index); }

std::string accelerator_versions() {
    int runtime = 0;
    int driver = 0;
    FABMARK_CUDA(cudaRuntimeGetVersion, &runtime);
    FABMARK_CUDA(cudaDriverGetVersion, &driver);
    return concat("CUDA runtime ", version_text(runtime), ", driver API ", version_text(driver));
}

}  // namespace fabmark

// The CUDA back end, which is also ROCm's.

#include <array>
#include <tuple>

#include "util/memory/cuda_call.hpp"
#include "util/memory/cuda_kernels.hpp"
#include "util/memory/device.hpp"
#include "util/topology/launcher.hpp"

namespace fabmark {
namespace {

#ifdef HAVE_ROCM
constexpr const char* back_end_name = "rocm";
constexpr const char* visible_devices = "ROCR_VISIBLE_DEVICES";

const char* reason_for_none(cudaError_t status) { return cudaGetErrorString(status); }

// Some of AMD's GPUs have no UUID. RCCL also tells them apart by node and address.
std::string identity_of(const cudaDeviceProp& /*properties*/, const char* pci_address) {
    return concat("GPU-", host_name(), '-', pci_address);
}

std::string versions_text(int runtime, int /*driver*/) {
    return concat("HIP runtime ", runtime / 10'000'000, '.', runtime / 100'000 % 100);
}
#else
constexpr const char* back_end_name = "cuda";
constexpr const char* visible_devices = "CUDA_VISIBLE_DEVICES";

const char* reason_for_none(cudaError_t status) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    return driver == 0 ? "no NVIDIA driver is loaded" : cudaGetErrorString(status);
}

std::string identity_of(const cudaDeviceProp& properties, const char* /*pci_address*/) {
    return uuid_text(std::as_bytes(std::span(properties.uuid.bytes)));
}

std::string versions_text(int runtime, int driver) {
    const auto text = [](int version) { return concat(version / 1000, '.', version % 1000 / 10); };
    return concat("CUDA runtime ", text(runtime), ", driver API ", text(driver));
}
#endif

class CudaDevice final : public Device {
  public:
    explicit CudaDevice(int index) {
        cudaDeviceProp properties{};
        std::array<char, 32> pci_address{};
        FABMARK_CUDA(cudaSetDevice, index);
        FABMARK_CUDA(cudaGetDeviceProperties, &properties, index);
        FABMARK_CUDA(cudaDeviceGetPCIBusId, pci_address.data(), pci_address.size(), index);
        info_ = {index, properties.name, identity_of(properties, pci_address.data()), pci_address.data(),
                 properties.integrated != 0};
        FABMARK_CUDA(cudaStreamCreateWithFlags, &stream_, cudaStreamNonBlocking);
        FABMARK_CUDA(cudaHostAlloc, &verdict_.differs, sizeof(int), cudaHostAllocMapped);
        FABMARK_CUDA(cudaMalloc, &verdict_.found, sizeof(Differences));
        clear_verdict();
    }
    CudaDevice(const CudaDevice&) = delete;
    CudaDevice& operator=(const CudaDevice&) = delete;
    ~CudaDevice() override {
        std::ignore = cudaFree(verdict_.found);
        std::ignore = cudaFreeHost(verdict_.differs);
        std::ignore = cudaStreamDestroy(stream_);
    }

    [[nodiscard]] const DeviceInfo& info() const override { return info_; }

    std::uint64_t free_bytes() override {
        make_current();
        std::size_t free = 0;
        std::size_t total = 0;
        FABMARK_CUDA(cudaMemGetInfo, &free, &total);
        return free;
    }

    void make_current() const override { FABMARK_CUDA(cudaSetDevice, info_.index); }
    void wait() override { FABMARK_CUDA(cudaStreamSynchronize, stream_); }

    std::byte* allocate(std::uint64_t bytes, bool managed) override {
        make_current();
        std::byte* data = nullptr;
        const cudaError_t status = managed ? cudaMallocManaged(&data, bytes) : cudaMalloc(&data, bytes);
        if (status == cudaErrorMemoryAllocation) {
            return nullptr;
        }
        check_cuda(status, "allocating GPU memory");
        return data;
    }

    void release(std::byte* data) noexcept override { std::ignore = cudaFree(data); }

    void copy(void* to, const void* from, std::uint64_t bytes) override {
        FABMARK_CUDA(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault, stream());
        wait();
    }

    void start_writing(std::span<std::byte> block, const Content& content) override {
        FABMARK_CUDA(kernels::write, block.data(), block.size(), content, stream());
    }

    Differences compare(std::span<const std::byte> block, const Content& content) override {
        FABMARK_CUDA(kernels::compare, block.data(), block.size(), content, verdict_, stream());
        wait();
        Differences found;
        if (*verdict_.differs != 0) {
            copy(&found, verdict_.found, sizeof found);
            clear_verdict();
        }
        return found;
    }

    void start_touching(std::span<std::byte> block) override {
        FABMARK_CUDA(kernels::touch, block.data(), block.size(), stream());
    }

    bool prefetch_to_host(std::span<std::byte> block) override {
#if CUDART_VERSION >= 13000
        const cudaMemLocation host{cudaMemLocationTypeHost, 0};
        FABMARK_CUDA(cudaMemPrefetchAsync, block.data(), block.size(), host, 0, stream());
#else
        FABMARK_CUDA(cudaMemPrefetchAsync, block.data(), block.size(), cudaCpuDeviceId, stream());
#endif
        wait();
        return true;
    }

  private:
    void start_steps(std::span<float> array, std::int64_t steps) override {
        FABMARK_CUDA(kernels::work, array.data(), array.size(), steps, stream());
    }

#ifndef HAVE_ROCM
    double steps_per_s(std::span<float> /*array*/) override {
        int clock_khz = 0;
        FABMARK_CUDA(cudaDeviceGetAttribute, &clock_khz, cudaDevAttrClockRate, info_.index);
        return 1e3 * clock_khz;
    }
#endif

    [[nodiscard]] cudaStream_t stream() const {
        make_current();
        return stream_;
    }

    void clear_verdict() {
        const Differences none;
        copy(verdict_.found, &none, sizeof none);
        *verdict_.differs = 0;
    }

    DeviceInfo info_;
    cudaStream_t stream_ = nullptr;
    kernels::Verdict verdict_{};
};

int count_gpus() {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess || count == 0) {
        throw Error("no usable GPU (", reason_for_none(status), "); run on a node with a GPU, and check ",
                    visible_devices);
    }
    return count;
}

std::string versions() {
    int runtime = 0;
    int driver = 0;
    FABMARK_CUDA(cudaRuntimeGetVersion, &runtime);
    FABMARK_CUDA(cudaDriverGetVersion, &driver);
    return versions_text(runtime, driver);
}

}  // namespace

BackEnd cuda_back_end() {
    return {.name = back_end_name,
            .count = count_gpus,
            .open = [](int index) -> std::unique_ptr<Accelerator> { return std::make_unique<CudaDevice>(index); },
            .versions = versions};
}

}  // namespace fabmark

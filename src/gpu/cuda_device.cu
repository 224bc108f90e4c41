// The module that --backend cuda loads, and the only file that knows CUDA.
// It has never run on a GPU; see docs/gpu.md.
#include <cuda_runtime.h>

#include <algorithm>
#include <atomic>
#include <stdexcept>

#include "gpu/block_agent.hpp"
#include "gpu/device.hpp"

namespace poise::gpu {
namespace {

constexpr int kThreads = 256;

struct CudaBlock {
  POISE_BLOCK static int rank() { return static_cast<int>(threadIdx.x); }
  POISE_BLOCK static constexpr int size() { return kThreads; }
  POISE_BLOCK static void barrier() { __syncthreads(); }
  POISE_BLOCK static std::byte* shared() {
    extern __shared__ __align__(Arena::kAlignment) std::byte memory[];
    return memory;
  }
  POISE_BLOCK static std::uint32_t exchange(std::uint32_t& word, std::uint32_t value) {
    return atomicExch(&word, value);
  }
  POISE_BLOCK static int increment(int& counter) { return atomicAdd(&counter, 1); }
  POISE_BLOCK static float multiply_add(float a, float b, float c) { return fmaf(a, b, c); }
  POISE_BLOCK static std::int64_t ticks() { return clock64(); }
};

// Two small agents can share a multiprocessor, so that one computes while the other waits.
__global__ void __launch_bounds__(kThreads, 2) run_jobs(const Job* jobs, Report* reports) {
  BlockAgent<CudaBlock>::run(jobs[blockIdx.x], reports[blockIdx.x]);
}

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(std::string("CUDA failed to ") + doing + ": " +
                           cudaGetErrorString(status));
}

/// The first GPU that CUDA_VISIBLE_DEVICES leaves. It lasts until the program ends.
class CudaDevice final : public Device {
 public:
  CudaDevice() {
    // By default a thread that waits for the GPU spins, which costs a core's energy.
    check(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync), "start");
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0), "describe the GPU");
    cudaFuncAttributes kernel{};
    check(cudaFuncGetAttributes(&kernel, run_jobs),
          ("load the kernel, which this GPU needs from `make cuda CUDA_ARCH=sm_" +
           std::to_string(10 * properties.major + properties.minor) + "`")
              .c_str());
    const std::size_t shared_bytes = properties.sharedMemPerBlockOptin - kernel.sharedSizeBytes;
    check(cudaFuncSetAttribute(run_jobs, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(shared_bytes)),
          "allow all shared memory");
    for (cudaStream_t* stream : {&launches_, &chores_}) {
      check(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking), "make a stream");
    }

    int kilohertz = 0;
    check(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0), "give the clock's rate");
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "measure the memory");
    // A Jetson's memory must also hold the host's copy of each agent.
    facts_ = {properties.name, properties.multiProcessorCount, shared_bytes,
              free / 10 * (properties.integrated != 0 ? 4 : 8), std::int64_t{20} * kilohertz};
  }

  [[nodiscard]] const DeviceFacts& facts() const override { return facts_; }

  // Unlike cudaFree, a stream's allocator does not wait for the launch that is under way.
  std::byte* allocate(std::size_t bytes) override {
    void* memory = nullptr;
    const cudaError_t status = cudaMallocAsync(&memory, bytes, chores_);
    if (status == cudaErrorMemoryAllocation) return nullptr;
    check(status, "allocate memory");
    finish(cudaMemsetAsync(memory, 0, bytes, chores_), chores_, "clear memory");
    return static_cast<std::byte*>(memory);
  }

  void release(std::byte* memory) noexcept override {
    if (const cudaError_t status = cudaFreeAsync(memory, chores_); status != cudaSuccess) {
      failed_release_ = status;
    }
  }

  void upload(const void* from, std::size_t bytes, std::byte* to) override {
    finish(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, chores_), chores_,
           "copy to the GPU");
  }

  void download(const std::byte* from, std::size_t bytes, void* to) override {
    finish(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, chores_), chores_,
           "copy from the GPU");
  }

  void run(std::span<const Job> jobs, std::span<Report> reports) override {
    make_room(jobs.size_bytes() + reports.size_bytes());
    std::byte* device_jobs = mail_.data();
    std::byte* device_reports = device_jobs + jobs.size_bytes();
    upload(jobs.data(), jobs.size_bytes(), device_jobs);
    std::size_t shared_bytes = 0;
    for (const Job& job : jobs) shared_bytes = std::max(shared_bytes, job.shared_bytes());
    void* arguments[] = {&device_jobs, &device_reports};
    finish(cudaLaunchKernel(run_jobs, dim3(static_cast<unsigned>(jobs.size())), dim3(kThreads),
                            arguments, shared_bytes, launches_),
           launches_, "run the agents");
    download(device_reports, reports.size_bytes(), reports.data());
  }

 private:
  void finish(cudaError_t queued, cudaStream_t stream, const char* doing) const {
    check(queued, doing);
    check(cudaStreamSynchronize(stream), doing);
    check(failed_release_, "free memory");
  }

  void make_room(std::size_t bytes) {
    if (bytes <= mail_.size()) return;
    std::byte* const larger = allocate(2 * bytes);
    if (larger == nullptr) check(cudaErrorMemoryAllocation, "make room for a launch");
    if (!mail_.empty()) release(mail_.data());
    mail_ = {larger, 2 * bytes};
  }

  DeviceFacts facts_;
  cudaStream_t launches_ = nullptr;
  /// For all else, which can then overlap a launch.
  cudaStream_t chores_ = nullptr;
  /// A launch's jobs, and then its reports.
  std::span<std::byte> mail_;
  std::atomic<cudaError_t> failed_release_ = cudaSuccess;
};

}  // namespace

Device* poise_open_device(std::string& problem) {
  try {
    int driver = 0;
    check(cudaDriverGetVersion(&driver), "ask for the driver");
    if (driver == 0) throw std::runtime_error("NVIDIA's driver is not installed");
    return new CudaDevice;
  } catch (const std::runtime_error& error) {
    problem = error.what();
    return nullptr;
  }
}

}  // namespace poise::gpu

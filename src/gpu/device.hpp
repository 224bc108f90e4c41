#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace poise::gpu {

struct Job;
struct Report;

struct DeviceFacts {
  std::string name;
  int multiprocessors;
  /// The most shared memory that a block can have.
  std::size_t shared_bytes;
  /// What agents may take in all.
  std::uint64_t memory_bytes;
  /// The Job::ticks that make some 20 ms: long beside a launch, and short beside Ctrl-C.
  std::int64_t job_ticks;
};

/// All that the host asks of a GPU. Each call is done when it returns, and throws if it failed.
/// Any threads may call at once, but only one may be in run().
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceFacts& facts() const = 0;

  /// Zeros, aligned as an arena's. Null if there is not that much.
  virtual std::byte* allocate(std::size_t bytes) = 0;
  /// Its failure comes out of a later call.
  virtual void release(std::byte* memory) noexcept = 0;
  virtual void upload(const void* from, std::size_t bytes, std::byte* to) = 0;
  virtual void download(const std::byte* from, std::size_t bytes, void* to) = 0;

  /// One launch, with a block for each job.
  virtual void run(std::span<const Job> jobs, std::span<Report> reports) = 0;
};

/// The module's entry point. With no usable GPU it gives null, and the reason.
extern "C" [[gnu::visibility("default")]] Device* poise_open_device(std::string& problem);

}  // namespace poise::gpu

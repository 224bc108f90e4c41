#include "host_device.hpp"

#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "gpu/block_agent.hpp"

namespace poise::gpu {
namespace {

std::byte* filled(std::size_t bytes, int value) {
  return static_cast<std::byte*>(
      std::memset(std::aligned_alloc(Arena::kAlignment, bytes), value, bytes));
}

}  // namespace

std::byte* HostDevice::allocate(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (taken_ + bytes > facts_.memory_bytes) return nullptr;
  taken_ += bytes;
  return sizes_.emplace(filled(bytes, 0), bytes).first->first;
}

void HostDevice::release(std::byte* memory) noexcept {
  const std::lock_guard lock(mutex_);
  taken_ -= sizes_.extract(memory).mapped();
  std::free(memory);
}

void HostDevice::upload(const void* from, std::size_t bytes, std::byte* to) {
  std::memcpy(to, from, bytes);
}

void HostDevice::download(const std::byte* from, std::size_t bytes, void* to) {
  std::memcpy(to, from, bytes);
}

void HostDevice::run(std::span<const Job> jobs, std::span<Report> reports) {
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (jobs[i].shared_bytes() > facts_.shared_bytes) throw std::runtime_error("too much memory");
    // A block finds its shared memory as another left it: here, full of NaNs.
    std::byte* const shared = filled(jobs[i].shared_bytes(), 0xFF);
    HostBlock::run(shape_, shared, [&] { BlockAgent<HostBlock>::run(jobs[i], reports[i]); });
    std::free(shared);
  }
}

}  // namespace poise::gpu

#pragma once

#include <map>
#include <mutex>

#include "gpu/device.hpp"
#include "host_block.hpp"

namespace poise::gpu {

/// Stands in for a GPU: it runs the device's own source on a HostBlock, one job after another.
class HostDevice : public Device {
 public:
  HostDevice(HostBlock::Shape shape, DeviceFacts facts) : shape_(shape), facts_(std::move(facts)) {}

  [[nodiscard]] const DeviceFacts& facts() const override { return facts_; }
  std::byte* allocate(std::size_t bytes) override;
  void release(std::byte* memory) noexcept override;
  void upload(const void* from, std::size_t bytes, std::byte* to) override;
  void download(const std::byte* from, std::size_t bytes, void* to) override;
  void run(std::span<const Job> jobs, std::span<Report> reports) override;

 private:
  HostBlock::Shape shape_;
  DeviceFacts facts_;
  std::mutex mutex_;
  std::map<std::byte*, std::size_t> sizes_;
  std::size_t taken_ = 0;
};

}  // namespace poise::gpu

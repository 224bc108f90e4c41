#pragma once

#include <memory>

#include "gpu/device.hpp"
#include "gpu/launcher.hpp"
#include "train/agent.hpp"

namespace poise::gpu {

/// A device, and the agents that train on it.
class Gpu {
 public:
  explicit Gpu(Device& device) : device_(device), launcher_(device) {}

  /// This machine's, for which it loads the module. Throws InputError, with the reason, if the
  /// module, the driver or the GPU is missing.
  static Gpu& get();

  [[nodiscard]] const DeviceFacts& facts() const { return device_.facts(); }

  /// How many such agents keep the device busy, or else fit in its memory. Throws InputError if
  /// not even one does.
  [[nodiscard]] int agents_at_once(const Config& config) const;

  /// An agent that goes on from `home`, a DQN agent of the CPU with the same settings. Its state
  /// comes back there whenever it is visited, so checkpoints and policies are the CPU's own.
  std::unique_ptr<Agent> adopt(std::unique_ptr<Agent> home, const Config& config);

 private:
  Device& device_;
  Launcher launcher_;
};

}  // namespace poise::gpu

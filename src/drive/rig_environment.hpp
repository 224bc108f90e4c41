#pragma once

#include "drive/live_rig.hpp"
#include "poise/env/rig.hpp"
#include "train/external.hpp"

namespace poise::drive {

/// A real rig in the simulated one's place. Each episode starts with the pole held upright and the
/// cart brought to the middle, and ends with the motor off.
class RigEnvironment final : public External {
 public:
  explicit RigEnvironment(Operator person) : person_(std::move(person)) {}

  /// Call this before the first episode. `task` gives the actions and the reward.
  void attach(LiveRig& rig, const RigSettings& task);

  void reset(std::uint64_t seed, Stream purpose, float* observation) override;
  ExternalStep step(int action, float* observation) override;
  void rest() noexcept override { rig_->loop().stop_motor(); }

  /// The time at the rig since it was attached, and what it went on.
  [[nodiscard]] Json times() const;

 private:
  Operator person_;
  LiveRig* rig_ = nullptr;
  Stream purpose_ = Stream::kTraining;
  std::int64_t learning_steps_ = 0;
  std::int64_t validation_steps_ = 0;
  /// The simulator's rules, applied to the measured motion.
  Rig rules_;
  Rig::State state_{};
};

}  // namespace poise::drive

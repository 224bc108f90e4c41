#pragma once

#include <algorithm>

#include "poise/core/range.hpp"

namespace poise {

struct ValueSettings {
  float discount = 0.98F;
  /// Needs a discount below 1. See ValueScale.
  bool scaled = true;
};

/// Shifts and scales values so that the best reward for ever is worth 0 and the worst -1.
///
/// The map is affine, so it changes no policy's rank. It lets one learning rate serve rewards of
/// any size, makes a learner that starts at zero optimistic, and bounds bootstrapped values.
class ValueScale {
 public:
  constexpr ValueScale(const ValueSettings& settings, Range reward) : discount_(settings.discount) {
    if (!settings.scaled) return;
    // An ended episode earns 0 for ever, so 0 is always within the range.
    best_ = std::max(reward.high, 0.0F);
    const float width = best_ - std::min(reward.low, 0.0F);
    const float unit = width > 0 ? 1 / width : 1;
    factor_ = (1 - discount_) * unit;
    ending_ = -discount_ * best_ * unit;
    bounded_ = true;
  }

  [[nodiscard]] constexpr float discount() const { return discount_; }

  /// A terminal step also carries what the end is worth on this scale.
  [[nodiscard]] constexpr float reward(float raw, bool terminated) const {
    return (raw - best_) * factor_ + (terminated ? ending_ : 0);
  }

  /// An estimate, brought within what a value can be.
  [[nodiscard]] constexpr float bounded(float value) const {
    return bounded_ ? math::clamp(value, -1, 0) : value;
  }

 private:
  float discount_;
  float best_ = 0;
  float factor_ = 1;
  float ending_ = 0;
  bool bounded_ = false;
};

}  // namespace poise

#pragma once

#include "poise/core/random.hpp"
#include "poise/core/state.hpp"

namespace poise {

/// A velocity from successive readings of a position, simulated or real.
struct VelocityEstimate {
  float position = 0;
  float velocity = 0;

  /// `smoothing`, from 0 to below 1, is the share of the last estimate that is kept.
  constexpr void update(float reading, float period_s, float smoothing) {
    velocity = smoothing * velocity + (1 - smoothing) * (reading - position) / period_s;
    position = reading;
  }
};

/// A simulated position sensor.
struct Sensor {
  /// The size of one count, or 0 for no rounding.
  float resolution = 0;
  /// The standard deviation of its Gaussian noise.
  float noise = 0;
  VelocityEstimate estimate;

  constexpr float read(float truth, Random& random) const {
    const float noisy = noise > 0 ? truth + noise * random.normal() : truth;
    // Past 2^22 counts, a float is as coarse as the encoder.
    if (math::abs(noisy) >= resolution * 0x1p22F) return noisy;
    return resolution * math::round(noisy / resolution);
  }

  template <class Visit>
  constexpr void visit_state(Visit& visit, const char* group) {
    visit({group, "resolution"}, scalar_of(resolution));
    visit({group, "noise"}, scalar_of(noise));
    visit({group, "position"}, scalar_of(estimate.position));
    visit({group, "velocity"}, scalar_of(estimate.velocity));
  }
};

}  // namespace poise

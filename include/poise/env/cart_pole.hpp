#pragma once

#include <array>

#include "poise/core/range.hpp"
#include "poise/core/state.hpp"
#include "poise/env/environment.hpp"

namespace poise {

/// Gymnasium's CartPole-v1.
struct CartPole {
  static constexpr std::array kObservations = {"position", "velocity", "angle", "angular_velocity"};
  static constexpr const char* kAction = "force_n";
  static constexpr Goal kGoal = Goal::kLastToTheLimit;
  static constexpr float kTrackEnd = 2.4F;
  static constexpr float kAngleLimit = 12 * math::kPi / 180;

  struct State {
    std::array<float, 4> motion;

    template <class Visit>
    constexpr void visit_state(Visit& visit) {
      visit({"env", "motion"}, vector_of(motion.data(), motion.size()));
    }
  };

  static constexpr int actions() { return 2; }
  static constexpr float action_value(int action) { return action == 1 ? 10 : -10; }
  static constexpr float period_s() { return 0.02F; }
  static constexpr int time_limit() { return 500; }
  static constexpr Range reward_range() { return 1; }
  static constexpr std::array<Range, 4> observation_ranges() {
    return {Range::around_zero(kTrackEnd), Range::around_zero(2), Range::around_zero(kAngleLimit),
            Range::around_zero(2)};
  }

  static constexpr void reset(State& state, Random& random, float* observation) {
    for (float& value : state.motion) value = random.uniform(-0.05F, 0.05F);
    observe_exactly(state.motion, observation);
  }

  static constexpr Outcome step(State& state, int action, Random& /*random*/, float* observation) {
    constexpr float kGravity = 9.8F;
    constexpr float kHalfLength = 0.5F;
    constexpr float kTotalMass = 1.1F;
    constexpr float kPoleShare = 0.1F / kTotalMass;
    auto& [position, velocity, angle, spin] = state.motion;

    const auto [sin, cos] = math::sin_cos(angle);
    const float push =
        action_value(action) * (1 / kTotalMass) + kPoleShare * kHalfLength * spin * spin * sin;
    const float spin_rate =
        (kGravity * sin - cos * push) / (kHalfLength * (4.0F / 3 - kPoleShare * cos * cos));
    const float acceleration = push - kPoleShare * kHalfLength * spin_rate * cos;

    // Euler's method: positions move at the old speeds.
    position += period_s() * velocity;
    velocity += period_s() * acceleration;
    angle += period_s() * spin;
    spin += period_s() * spin_rate;
    observe_exactly(state.motion, observation);
    return {1, math::abs(position) > kTrackEnd || math::abs(angle) > kAngleLimit};
  }
};

}  // namespace poise

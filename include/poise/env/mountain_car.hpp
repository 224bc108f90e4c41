#pragma once

#include <array>

#include "poise/core/range.hpp"
#include "poise/core/state.hpp"
#include "poise/env/environment.hpp"

namespace poise {

/// Gymnasium's MountainCar-v0.
struct MountainCar {
  static constexpr std::array kObservations = {"position", "velocity"};
  static constexpr const char* kAction = "push";
  static constexpr Goal kGoal = Goal::kFinish;
  static constexpr Range kRoad = {-1.2F, 0.6F};
  static constexpr float kFlag = 0.5F;
  static constexpr float kTopSpeed = 0.07F;

  struct State {
    std::array<float, 2> motion;

    template <class Visit>
    constexpr void visit_state(Visit& visit) {
      visit({"env", "motion"}, vector_of(motion.data(), motion.size()));
    }
  };

  static constexpr int actions() { return 3; }
  static constexpr float action_value(int action) { return static_cast<float>(action - 1); }
  /// The task has no unit of time; this is the rate at which Gymnasium shows it.
  static constexpr float period_s() { return 1.0F / 30; }
  static constexpr int time_limit() { return 200; }
  static constexpr Range reward_range() { return -1; }
  static constexpr std::array<Range, 2> observation_ranges() {
    return {kRoad, Range::around_zero(kTopSpeed)};
  }

  static constexpr void reset(State& state, Random& random, float* observation) {
    state.motion = {random.uniform(-0.6F, -0.4F), 0};
    observe_exactly(state.motion, observation);
  }

  static constexpr Outcome step(State& state, int action, Random& /*random*/, float* observation) {
    auto& [position, velocity] = state.motion;
    velocity += 0.001F * action_value(action) - 0.0025F * math::sin_cos(3 * position).cos;
    velocity = math::clamp(velocity, -kTopSpeed, kTopSpeed);
    position = math::clamp(position + velocity, kRoad.low, kRoad.high);
    if (position == kRoad.low && velocity < 0) velocity = 0;
    observe_exactly(state.motion, observation);
    return {-1, position >= kFlag && velocity >= 0};
  }
};

}  // namespace poise

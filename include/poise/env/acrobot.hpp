#pragma once

#include <array>

#include "poise/core/range.hpp"
#include "poise/core/state.hpp"
#include "poise/env/environment.hpp"
#include "poise/env/runge_kutta.hpp"

namespace poise {

/// Gymnasium's Acrobot-v1: two hanging links, driven at the elbow, that must swing their tip up.
struct Acrobot {
  static constexpr std::array kObservations = {"cos_shoulder",      "sin_shoulder",
                                               "cos_elbow",         "sin_elbow",
                                               "shoulder_velocity", "elbow_velocity"};
  static constexpr const char* kAction = "torque_n_m";
  static constexpr Goal kGoal = Goal::kFinish;

  struct State {
    /// The shoulder's and the elbow's angles, then their velocities.
    Motion motion;

    template <class Visit>
    constexpr void visit_state(Visit& visit) {
      visit({"env", "motion"}, vector_of(motion.data(), motion.size()));
    }
  };

  static constexpr int actions() { return 3; }
  static constexpr float action_value(int action) { return static_cast<float>(action - 1); }
  static constexpr float period_s() { return 0.2F; }
  static constexpr int time_limit() { return 500; }
  static constexpr Range reward_range() { return -1; }
  static constexpr std::array<Range, 6> observation_ranges() {
    constexpr Range kUnit = Range::around_zero(1);
    return {kUnit, kUnit, kUnit, kUnit, Range::around_zero(4), Range::around_zero(8)};
  }

  static constexpr void reset(State& state, Random& random, float* observation) {
    for (float& value : state.motion) value = random.uniform(-0.1F, 0.1F);
    observe(state, observation);
  }

  static constexpr Outcome step(State& state, int action, Random& /*random*/, float* observation) {
    const Motion moved = runge_kutta(state.motion, period_s(), [&](const Motion& motion) {
      return rates(motion, action_value(action));
    });
    state.motion = {wrapped(moved[0]), wrapped(moved[1]),
                    math::clamp(moved[2], -4 * math::kPi, 4 * math::kPi),
                    math::clamp(moved[3], -9 * math::kPi, 9 * math::kPi)};
    const bool reached = observe(state, observation) > 1;
    return {reached ? 0.0F : -1.0F, reached};
  }

 private:
  static constexpr float wrapped(float angle) {
    return angle - 2 * math::kPi * math::round(angle * (0.5F / math::kPi));
  }

  /// Returns the tip's height above the shoulder.
  static constexpr float observe(const State& state, float* observation) {
    const math::SinCos shoulder = math::sin_cos(state.motion[0]);
    const math::SinCos elbow = math::sin_cos(state.motion[1]);
    observation[0] = shoulder.cos;
    observation[1] = shoulder.sin;
    observation[2] = elbow.cos;
    observation[3] = elbow.sin;
    observation[4] = state.motion[2];
    observation[5] = state.motion[3];
    return -shoulder.cos - (shoulder.cos * elbow.cos - shoulder.sin * elbow.sin);
  }

  /// Lagrange's equations for links of unit mass, length and inertia, with centres half way along.
  static constexpr Motion rates(const Motion& motion, float torque) {
    constexpr float kGravity = 9.8F;
    constexpr float kElbowInertia = 1.25F;
    const math::SinCos shoulder = math::sin_cos(motion[0]);
    const math::SinCos elbow = math::sin_cos(motion[1]);
    const float shoulder_spin = motion[2];
    const float elbow_spin = motion[3];

    const float shoulder_inertia = 3.5F + elbow.cos;
    const float coupling = kElbowInertia + 0.5F * elbow.cos;
    const float forearm_weight =
        0.5F * kGravity * (shoulder.sin * elbow.cos + shoulder.cos * elbow.sin);
    const float on_shoulder = elbow.sin * elbow_spin * (0.5F * elbow_spin + shoulder_spin) -
                              1.5F * kGravity * shoulder.sin - forearm_weight;
    const float on_elbow =
        torque - 0.5F * elbow.sin * shoulder_spin * shoulder_spin - forearm_weight;
    const float inverse = 1 / (shoulder_inertia * kElbowInertia - coupling * coupling);
    return {shoulder_spin, elbow_spin,
            (kElbowInertia * on_shoulder - coupling * on_elbow) * inverse,
            (shoulder_inertia * on_elbow - coupling * on_shoulder) * inverse};
  }
};

}  // namespace poise

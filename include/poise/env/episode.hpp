#pragma once

#include <array>
#include <cstdint>

#include "poise/core/state.hpp"
#include "poise/env/environment.hpp"
#include "poise/learn/action_history.hpp"
#include "poise/learn/task.hpp"

namespace poise {

struct EpisodeSettings {
  int time_limit = 0;
  /// How many of the latest actions are appended to the observation.
  int past_actions = 0;
};

/// One episode of an environment, which turns actions into transitions.
template <class Environment>
class Episode {
 public:
  static constexpr int kObserved = static_cast<int>(Environment::kObservations.size());

  constexpr void start(const Environment& environment, Random random) {
    random_ = random;
    steps_ = 0;
    total_reward_ = 0;
    seen_[0] = {};
    environment.reset(state_, random_, seen_[0].data());
  }

  /// The transition's observations stay valid until the next call.
  constexpr Transition step(const Environment& environment, const EpisodeSettings& settings,
                            int action) {
    return step_by(environment, settings, action, [&](auto& state, Random& random, float* after) {
      return environment.step(state, action, random, after);
    });
  }

  /// The same, with move(state, random, observation) in place of the environment's step.
  template <class Move>
  constexpr Transition step_by(const Environment& environment, const EpisodeSettings& settings,
                               int action, const Move& move) {
    const float* before = observation();
    float* after = seen_[++steps_ & 1].data();
    const Outcome outcome = move(state_, random_, after);
    remember_action(action, environment.actions(), before + kObserved, after + kObserved,
                    settings.past_actions);
    total_reward_ += outcome.reward;
    return {before,
            action,
            outcome.reward,
            after,
            outcome.terminated,
            !outcome.terminated && steps_ >= settings.time_limit};
  }

  /// Whether the episode that `last` ended was a success.
  static constexpr bool succeeded(const Transition& last) {
    return last.terminated == (Environment::kGoal == Goal::kFinish);
  }

  [[nodiscard]] constexpr const float* observation() const { return seen_[steps_ & 1].data(); }
  [[nodiscard]] constexpr int steps() const { return steps_; }
  [[nodiscard]] constexpr double total_reward() const { return total_reward_; }
  constexpr typename Environment::State& state() { return state_; }

  template <class Visit>
  constexpr void visit_state(Visit& visit, const EpisodeSettings& settings) {
    state_.visit_state(visit);
    visit({"episode", "random"}, scalar_of(random_.counter));
    visit({"episode", "steps"}, scalar_of(steps_));
    visit({"episode", "total_reward"}, scalar_of(total_reward_));
    visit({"episode", "observation"},
          vector_of(seen_[steps_ & 1].data(), kObserved + settings.past_actions));
  }

 private:
  typename Environment::State state_{};
  Random random_;
  std::int32_t steps_ = 0;
  double total_reward_ = 0;
  /// This observation and the last, taking turns.
  std::array<std::array<float, kObserved + kMaxPastActions>, 2> seen_{};
};

}  // namespace poise

#pragma once

#include <array>
#include <cstddef>

/// An environment is a set of constant parameters, apart from the `State` of any one episode:
///
///     reset(state, random, observation)                    starts an episode
///     step(state, action, random, observation) -> Outcome  advances it by one period
///
/// with `actions()`, `reward_range()`, `observation_ranges()`, `period_s()`, `time_limit()`,
/// `action_value(action)` and the constants `kObservations` (their names), `kAction` and `kGoal`.
namespace poise {

struct Outcome {
  float reward;
  bool terminated;
};

/// What makes an episode a success.
enum class Goal { kLastToTheLimit, kFinish };

/// Reports a state that is seen as it is. For so few values, std::copy's call would cost more.
template <std::size_t kCount>
constexpr void observe_exactly(const std::array<float, kCount>& state, float* observation) {
  const std::array<float, kCount> values = state;
  for (std::size_t i = 0; i < kCount; ++i) observation[i] = values[i];
}

}  // namespace poise

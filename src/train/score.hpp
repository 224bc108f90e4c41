#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "support/json.hpp"

namespace poise {

/// The totals of some episodes.
struct Score {
  std::int64_t episodes = 0;
  std::int64_t successes = 0;
  std::int64_t steps = 0;
  double returns = 0;
  double squared_returns = 0;
  double worst_return = HUGE_VAL;

  static Score of_episode(double total_reward, int steps, bool succeeded) {
    return {1, succeeded ? 1 : 0, steps, total_reward, total_reward * total_reward, total_reward};
  }

  Score& operator+=(const Score& other) {
    episodes += other.episodes;
    successes += other.successes;
    steps += other.steps;
    returns += other.returns;
    squared_returns += other.squared_returns;
    worst_return = std::min(worst_return, other.worst_return);
    return *this;
  }

  [[nodiscard]] double mean_return() const { return returns / static_cast<double>(episodes); }
  [[nodiscard]] double mean_steps() const {
    return static_cast<double>(steps) / static_cast<double>(episodes);
  }

  /// Of the mean return. One episode has none.
  [[nodiscard]] std::optional<double> standard_error() const {
    if (episodes < 2) return std::nullopt;
    const auto count = static_cast<double>(episodes);
    return std::sqrt(std::max(0.0, squared_returns - returns * mean_return()) / (count - 1) /
                     count);
  }

  /// As `poise eval` gives it.
  [[nodiscard]] Json json(bool counts_successes) const {
    return {{"episodes", episodes},
            {"successes", counts_successes ? Json(successes) : Json(nullptr)},
            {"mean_return", mean_return()},
            {"mean_return_error", or_null(standard_error())},
            {"worst_return", worst_return},
            {"steps", steps}};
  }
};

}  // namespace poise

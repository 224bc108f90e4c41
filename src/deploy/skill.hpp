#pragma once

#include <cmath>
#include <utility>

#include "train/score.hpp"

namespace poise::deploy {

/// How far a policy may fall behind its original.
struct Tolerance {
  /// Of the share of episodes that succeed.
  double success;
  /// As a share of the original's mean return.
  double return_share;
  /// More of each, in standard errors of the difference between two policies like the original.
  double errors;

  [[nodiscard]] bool allows(const Score& original, const Score& score) const {
    const auto episodes = static_cast<double>(score.episodes);
    const double rate = success_rate(original);
    const double luck = errors * std::sqrt(2 / episodes);
    const double deviation =
        original.standard_error().value_or(0) * std::sqrt(static_cast<double>(original.episodes));
    return success_rate(score) >= rate - success - luck * std::sqrt(rate * (1 - rate)) - 1e-9 &&
           score.mean_return() >= original.mean_return() -
                                      return_share * std::abs(original.mean_return()) -
                                      luck * deviation;
  }

  static double success_rate(const Score& score) {
    return static_cast<double>(score.successes) / static_cast<double>(score.episodes);
  }
};

/// Past this, an export has lost its skill.
inline constexpr Tolerance kKeepsSkill = {0.01, 0.05, 2};
/// What compression works towards, so that its result keeps its skill on other starts too.
inline constexpr Tolerance kAsGood = {0, 0.025, 0.5};

inline bool scores_higher(const Score& first, const Score& second) {
  return std::pair(Tolerance::success_rate(first), first.mean_return()) >
         std::pair(Tolerance::success_rate(second), second.mean_return());
}

}  // namespace poise::deploy

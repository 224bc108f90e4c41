#include "train/validation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "train/policy.hpp"

namespace poise {

bool Validation::beats(const Validation& other) const {
  const auto rank = [](const Validation& validation) {
    const Score& totals = validation.score;
    return std::pair(validation.passed,
                     totals.mean_return() - 2 * totals.standard_error().value_or(0));
  };
  return rank(*this) > rank(other);
}

std::optional<Validation> validate(const Config& config, const RoundPlayer& play_round,
                                   const Validation* best, std::int64_t first_episode,
                                   const std::atomic<bool>& stop) {
  constexpr std::int64_t kFirstRound = 4;
  constexpr std::int64_t kEpisodesToBeBest = 16;
  const TrainSettings& train = config.train;
  // The margin keeps the rounding of a share such as 0.99 from costing an episode.
  const double failures_allowed =
      (1 - double{train.target_success} + 1e-7) * train.validation_episodes;

  Validation result;
  Score& score = result.score;
  while (score.episodes < train.validation_episodes) {
    if (stop) return std::nullopt;
    const std::int64_t round =
        std::min(std::clamp<std::int64_t>(score.episodes, kFirstRound, Policy::kBatch),
                 train.validation_episodes - score.episodes);
    score += play_round({static_cast<std::uint64_t>(config.seed), Stream::kValidation,
                         first_episode + score.episodes, round});
    const double error = score.standard_error().value_or(0);
    const double share_played = static_cast<double>(score.episodes) / train.validation_episodes;
    // The margin is in the errors of a whole validation, which are smaller.
    const double doubt =
        (share_played < 1 ? error : 0) - train.target_margin * error * std::sqrt(share_played);
    result.passed = static_cast<double>(score.episodes - score.successes) <= failures_allowed &&
                    score.mean_return() + doubt >= train.target_return;
    // A few lucky episodes must not be enough to replace the best policy.
    const bool contends =
        score.episodes < kEpisodesToBeBest && (best == nullptr || result.beats(*best));
    if (!result.passed && !contends) break;
  }
  return result;
}

}  // namespace poise

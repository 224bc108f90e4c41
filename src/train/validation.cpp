#include "train/validation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "train/policy.hpp"

namespace poise {

namespace {

/// The older's mean return less the newer's, less `errors` standard errors of that difference.
double sure_lead(const Score& older, const Score& newer, double errors) {
  const double error =
      std::hypot(older.standard_error().value_or(0), newer.standard_error().value_or(0));
  return older.mean_return() - newer.mean_return() - errors * error;
}

/// Whether more episodes could matter to a policy that is to be, or may yet be, the best.
bool contends(const Validation& result, const Validation* best, bool has_target) {
  constexpr std::int64_t kEpisodesToBeBest = 16;
  constexpr double kPreciseShare = 0.01;
  const Score& score = result.score;
  const bool few = score.episodes < kEpisodesToBeBest;
  if (has_target) return few && (best == nullptr || result.beats(*best, has_target));
  // No target will test a lucky score, so the score itself must be sound.
  const bool vague = score.standard_error() > kPreciseShare * std::abs(score.mean_return());
  return (few || vague) && (best == nullptr || sure_lead(best->score, score, 2) <= 0);
}

}  // namespace

bool Validation::beats(const Validation& older, bool has_target) const {
  if (!has_target) return sure_lead(older.score, score, 1) <= 0;
  const auto rank = [](const Validation& validation) {
    const Score& totals = validation.score;
    return std::pair(validation.passed,
                     totals.mean_return() - 2 * totals.standard_error().value_or(0));
  };
  return rank(*this) > rank(older);
}

std::optional<Validation> validate(const Config& config, const RoundPlayer& play_round,
                                   const Validation* best, std::int64_t first_episode,
                                   const std::atomic<bool>& stop) {
  constexpr std::int64_t kFirstRound = 4;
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
    if (!result.passed && !contends(result, best, config.has_target())) break;
  }
  return result;
}

}  // namespace poise

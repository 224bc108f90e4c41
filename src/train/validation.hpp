#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "train/evaluate.hpp"

namespace poise {

struct Validation {
  /// The training step that it followed.
  std::int64_t step = 0;
  Score score;
  /// Whether the policy met both targets over train.validation_episodes.
  bool passed = false;

  /// Validations differ in length, so they are ranked by a mean return that allows for luck. With
  /// no target there are many of them, and the newer wins unless it is a standard error behind.
  [[nodiscard]] bool beats(const Validation& older, bool has_target) const;
};

using RoundPlayer = std::function<Score(const EpisodeSet&)>;

/// Plays ever larger rounds of episodes, from `first_episode` of the validation stream on, and
/// gives up once the policy is unlikely to meet the targets or to beat `best`, if there is one. So
/// a poor policy costs few episodes. Gives nothing if `stop` is set between rounds.
std::optional<Validation> validate(const Config& config, const RoundPlayer& play_round,
                                   const Validation* best, std::int64_t first_episode,
                                   const std::atomic<bool>& stop);

}  // namespace poise

#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

#include "poise/core/streams.hpp"
#include "train/config.hpp"
#include "train/policy_file.hpp"
#include "train/score.hpp"

namespace poise {

/// Chooses an action for each of `count` rows of inputs.
using Actor = std::function<void(const float* inputs, int count, int* actions)>;

/// Episodes `first` to `first + count - 1` of a stream. Each has its own random numbers, so its
/// result does not depend on which others are played with it.
struct EpisodeSet {
  std::uint64_t seed;
  Stream stream;
  std::int64_t first;
  std::int64_t count;
};

/// Plays the episodes side by side, so that a network judges them in batches. Config::external
/// plays them one after another.
Score play(const Config& config, const Actor& actor, const EpisodeSet& episodes);

/// Plays a saved policy on starts that training never sees. The score does not depend on `threads`.
/// Throws Stopped soon after `stop` is set.
Score evaluate(const Config& config, const PolicyFile& file, std::int64_t episodes, int threads,
               const std::atomic<bool>& stop = false);

/// The settings for evaluating a policy with `changes` to its world. Throws InputError for a change
/// to the policy itself.
Config evaluation_config(const PolicyFile& file, const Assignments& changes);

}  // namespace poise

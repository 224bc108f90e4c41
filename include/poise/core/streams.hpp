#pragma once

#include <cstdint>

#include "poise/core/random.hpp"

namespace poise {

/// Each use of a seed has its own stream. So evaluation never meets the starts of training or
/// validation, and drawing more for one purpose changes no other.
enum class Stream : std::uint64_t {
  kWeights = 1,
  kExploration,
  kReplay,
  kTraining,
  kValidation,
  kEvaluation,
};

constexpr Random random_for(std::uint64_t seed, Stream stream, std::uint64_t episode = 0) {
  return Random::from(seed, static_cast<std::uint64_t>(stream) << 56 | episode);
}

}  // namespace poise

#pragma once

#include <span>

#include "poise/core/range.hpp"

namespace poise {

/// All that a learner knows of its problem.
struct Task {
  /// The usual range of each observed value, which must outlive the learner. Networks scale their
  /// inputs by it, and tables count a value outside it as its edge.
  std::span<const Range> observations;
  /// At least two.
  int actions = 2;
  /// The range of the reward of a step that does not end the episode.
  Range reward = {0, 1};

  [[nodiscard]] constexpr int inputs() const { return static_cast<int>(observations.size()); }
};

/// One step of experience.
struct Transition {
  const float* observation;
  int action;
  float reward;
  const float* next_observation;
  /// The task itself ended, as by a fall: nothing follows.
  bool terminated = false;
  /// We stopped watching, as at a time limit: the next observation's value still counts.
  bool truncated = false;

  [[nodiscard]] constexpr bool ends_episode() const { return terminated || truncated; }
};

}  // namespace poise

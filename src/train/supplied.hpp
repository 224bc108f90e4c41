#pragma once

#include <memory>
#include <vector>

#include "train/assignments.hpp"
#include "train/config.hpp"
#include "train/external.hpp"

namespace poise {

/// A user's environment, with what it says of itself.
struct Supplied {
  std::shared_ptr<External> instance;
  /// env = external, its sizes, and whichever of its time limit and target it knows.
  Assignments declared;
  /// Of each observed value, perhaps infinite. Empty if it declares none.
  std::vector<Range> bounds;

  /// The settings for a new run: `declared`, then the ranges, reward unit and time limit that
  /// neither it nor `given` has, then `given`. Those are measured by acting at random for some
  /// thousands of steps, which are the same whatever the run's seed.
  [[nodiscard]] Assignments settings_with(const Assignments& given) const;

  /// Has `config` play this. Throws InputError if it is for other observations or actions.
  void attach_to(Config& config) const;
};

/// The declaration that episodes and runs succeed with this return.
Assignments target_of(double total_reward);

}  // namespace poise

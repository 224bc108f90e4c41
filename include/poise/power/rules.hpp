#pragma once

#include <algorithm>
#include <array>

#include "poise/power/ladder.hpp"

/// The policies that are a line or two of arithmetic.
namespace poise::power {

/// The same timeouts in every idle period.
struct FixedTimeouts {
  Plan timeouts{};

  /// Straight to the deepest state: greedy at 0 and always on at kNever.
  static constexpr FixedTimeouts after(Nanos timeout) {
    FixedTimeouts policy;
    policy.timeouts.fill(timeout);
    return policy;
  }

  /// Never uses more than twice the oracle's energy.
  static constexpr FixedTimeouts at_break_even(const Ladder& ladder) {
    FixedTimeouts policy;
    for (int step = 0; step < ladder.count; ++step) {
      policy.timeouts[step] = ladder.steps[step].break_even;
    }
    return policy;
  }

  [[nodiscard]] constexpr Nanos patience(const Ladder& ladder) const {
    return *std::min_element(timeouts.begin(), timeouts.begin() + ladder.count);
  }

  constexpr void plan(const Ladder& ladder, Nanos /*now*/, Plan& plan) const {
    for (int step = 0; step < ladder.count; ++step) plan[step] = timeouts[step];
  }
  constexpr void observe(const Ladder& /*ladder*/, Nanos /*start*/, Nanos /*length*/) const {}
};

/// Makes a policy of a rule for one sleep state, by running a copy for each step.
template <class Rule>
struct EachStep {
  std::array<Rule, kMaxSteps> rules{};

  constexpr void plan(const Ladder& ladder, Nanos /*now*/, Plan& plan) const {
    for (int step = 0; step < ladder.count; ++step) {
      plan[step] = rules[step].timeout(ladder.steps[step].break_even);
    }
  }
  constexpr void observe(const Ladder& ladder, Nanos /*start*/, Nanos length) {
    for (int step = 0; step < ladder.count; ++step) {
      rules[step].observe(ladder.steps[step].break_even, length);
    }
  }
};

/// After Douglis, Krishnan and Bershad: a sleep that did not pay lengthens the timeout by half, and
/// one that did shortens it by a quarter, between 1/16 and 2 break-evens.
struct AdaptiveTimeoutRule {
  Nanos offset = 0;  ///< From break-even.

  [[nodiscard]] constexpr Nanos timeout(Nanos break_even) const { return break_even + offset; }

  constexpr void observe(Nanos break_even, Nanos length) {
    const Nanos used = timeout(break_even);
    if (length <= used) return;
    const Nanos next = length - used < break_even ? used + used / 2 : used - used / 4;
    offset = std::clamp(next, break_even / 16, 2 * break_even) - break_even;
  }
};
using AdaptiveTimeout = EachStep<AdaptiveTimeoutRule>;

/// After Hwang and Wu: sleeps at once if an exponential average of idle times is past break-even. A
/// watchdog at break-even catches the long periods that it misses, and one period counts for at
/// most four break-evens, so that a night's rest does not sway the morning.
struct PredictiveRule {
  Nanos prediction = 0;

  [[nodiscard]] constexpr Nanos timeout(Nanos break_even) const {
    return prediction > break_even ? 0 : break_even;
  }

  constexpr void observe(Nanos break_even, Nanos length) {
    prediction = (prediction + std::min(length, 4 * break_even)) / 2;
  }
};
using Predictive = EachStep<PredictiveRule>;

}  // namespace poise::power

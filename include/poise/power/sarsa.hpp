#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "poise/core/fixed.hpp"
#include "poise/learn/td.hpp"
#include "poise/power/bins.hpp"
#include "poise/power/rules.hpp"

namespace poise::power {

/// In the order of Prabha and Monie's Figure 5.
enum class Candidate : std::uint8_t { kTimeout, kGreedy, kPredictive, kAlwaysOn };

/// Prabha and Monie's selector (2007). After each idle period the winner earns +1 if no other
/// candidate would have used less energy, and -1 otherwise. SARSA learns from that, with the idle
/// time as its state, and the largest value names the next winner.
///
/// The reward counts wins and not joules, so this drifts to always-on wherever short periods are
/// the more common. It is here for comparison. `Value` is float or Fixed.
template <class Value>
class SarsaSelector {
 public:
  static constexpr int kCandidates = 4;
  /// Octaves of idle time: under 1/8 of break-even, ..., 8 break-evens and over.
  static constexpr int kStates = 8;
  using Table = std::array<std::array<Value, kCandidates>, kStates>;

  constexpr void plan(const Ladder& ladder, Nanos /*now*/, Plan& plan) const {
    for (int step = 0; step < ladder.count; ++step) plan[step] = timeout(winner_, ladder, step);
  }

  constexpr void observe(const Ladder& ladder, Nanos start, Nanos length) {
    std::array<Nanos, kCandidates> costs{};
    for (int candidate = 0; candidate < kCandidates; ++candidate) {
      costs[candidate] = cost(candidate, ladder, length);
    }
    rewarded_ = costs[winner_] == *std::min_element(costs.begin(), costs.end());
    predictive_.observe(ladder, start, length);

    const auto eighths =
        static_cast<Ticks>(ticks_before(ladder, length) / (Ladder::kTicksPerBreakEven / 8));
    const int state = std::min(static_cast<int>(std::bit_width(eighths)), kStates - 1);
    const int winner = best_action(values_[state].data(), kCandidates);

    constexpr Value kRate(0.125F);
    constexpr Value kDiscount(0.5F);
    constexpr Value kReward(1.0F);
    constexpr Value kPunishment(-1.0F);
    const Value target =
        td_target(rewarded_ ? kReward : kPunishment, kDiscount, values_[state][winner], false);
    Value& value = values_[state_][winner_];
    value = value + td_step(value, target, kRate);
    state_ = state;
    winner_ = winner;
  }

  /// The candidate that plans the next idle period.
  [[nodiscard]] constexpr Candidate winner() const { return static_cast<Candidate>(winner_); }
  /// The row of values() that the winner came from.
  [[nodiscard]] constexpr int state() const { return state_; }
  /// What the last period's winner earned.
  [[nodiscard]] constexpr int reward() const { return rewarded_ ? 1 : -1; }
  [[nodiscard]] constexpr const Table& values() const { return values_; }

 private:
  [[nodiscard]] constexpr Nanos timeout(int candidate, const Ladder& ladder, int step) const {
    const Nanos break_even = ladder.steps[step].break_even;
    const std::array<Nanos, kCandidates> timeouts = {
        break_even, 0, predictive_.rules[step].timeout(break_even), kNever};
    return timeouts[candidate];
  }

  [[nodiscard]] constexpr Nanos cost(int candidate, const Ladder& ladder, Nanos length) const {
    constexpr Nanos kSaturated = kNever / (256 * kMaxSteps);
    Nanos total = 0;
    for (int step = 0; step < ladder.count; ++step) {
      const Step& at = ladder.steps[step];
      const Nanos time = timeout_cost(timeout(candidate, ladder, step), length, at.break_even);
      total += std::min(time, kSaturated) * at.saving;
    }
    return total;
  }

  Table values_{};
  Predictive predictive_;
  int state_ = 0;
  int winner_ = 0;
  bool rewarded_ = false;
};

using Sarsa = SarsaSelector<float>;
/// Values stay within +-2 and their differences within +-4.
using FixedSarsa = SarsaSelector<Fixed<12>>;

}  // namespace poise::power

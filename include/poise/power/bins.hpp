#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "poise/core/fixed.hpp"
#include "poise/power/ladder.hpp"

namespace poise::power {

/// Time in units of Ladder::tick.
using Ticks = std::uint32_t;

/// Longer times count as this: 4,096 break-evens.
inline constexpr Ticks kMaxTicks = (1U << 24) - 1;

/// The whole ticks that have passed before the end of `time`. So a period outlasts a timeout of n
/// ticks exactly when this is n or more.
constexpr Ticks ticks_before(const Ladder& ladder, Nanos time) {
  return static_cast<Ticks>(std::clamp<Nanos>((time - 1) / ladder.tick, 0, kMaxTicks));
}

/// Idle times on a logarithmic scale, 2^kSplit bins to an octave. The last bin has no end. The
/// bins' lower edges are the timeouts to choose from.
template <int kSplit, int kOctaves, Ticks kFirstEdge = 16>
struct Bins {
  /// Shorter periods are in no bin, since no choice changes what they cost.
  static constexpr Ticks kLeast = kFirstEdge;
  static constexpr int kPerOctave = 1 << kSplit;
  static constexpr int kCount = kOctaves * kPerOctave + 1;

  /// How many of the imagined periods of cheapest() never end.
  static constexpr int kEndless = 7 * kPerOctave / 4;

  using Weights = std::array<std::uint32_t, kCount>;

  static constexpr std::array<Ticks, kCount + 1> kEdges = [] {
    std::array<Ticks, kCount + 1> edges{};
    for (int bin = 0; bin <= kCount; ++bin) {
      edges[bin] = static_cast<Ticks>(fixed_exp2<kSplit>(fixed_log2<kSplit>(kLeast) + bin));
    }
    return edges;
  }();

  static constexpr int of(Ticks length) {
    return std::min(fixed_log2<kSplit>(length) - fixed_log2<kSplit>(kLeast), kCount - 1);
  }

  /// Whether the scale has room on both sides of this break-even.
  static constexpr bool spans(Ticks break_even) {
    return break_even >= 4 * kLeast && break_even <= kEdges[kCount - 1] / 4;
  }

  /// The timeout that would have used the least energy on idle periods with these weights, each
  /// taken to lie in the middle of its bin; the shortest of equals.
  ///
  /// Imagined periods of weight `prior` join them: one in each bin below break-even, and kEndless
  /// that never end. Alone they give about half of break-even.
  static constexpr Ticks cheapest(const Weights& weights, std::uint32_t prior, Ticks break_even) {
    const int imagined = of(break_even - 1) + 1;
    std::uint64_t outlasting = std::uint64_t{prior} * (imagined + kEndless);
    for (const std::uint32_t weight : weights) outlasting += weight;

    std::uint64_t ended_cost = 0;
    std::uint64_t least_cost = UINT64_MAX;
    Ticks best = break_even;
    for (int bin = 0; bin < kCount; ++bin) {
      const std::uint64_t awake_cost = ended_cost + outlasting * kEdges[bin];
      if (awake_cost >= least_cost) break;  // It only grows from here.
      const std::uint64_t cost = awake_cost + outlasting * break_even;
      best = cost < least_cost ? kEdges[bin] : best;
      least_cost = std::min(cost, least_cost);
      const std::uint64_t ending = std::uint64_t{weights[bin]} + (bin < imagined ? prior : 0);
      ended_cost += ending * ((kEdges[bin] + kEdges[bin + 1]) / 2);
      outlasting -= ending;
    }
    return best;
  }

  /// Plans each step with `choose(step, break_even)`, in ticks. A step that the scale does not span
  /// is taken at its break-even.
  static constexpr void plan(const Ladder& ladder, Plan& plan, const auto& choose) {
    for (int step = 0; step < ladder.count; ++step) {
      const Nanos break_even = ladder.steps[step].break_even;
      const Ticks ticks = ticks_before(ladder, break_even) + 1;
      plan[step] = spans(ticks) ? choose(step, ticks) * ladder.tick : break_even;
    }
  }

  /// The shortest timeout that plan() can give.
  static constexpr Nanos patience(const Ladder& ladder) {
    return std::min(kLeast * ladder.tick, ladder.steps[0].stake);
  }
};

}  // namespace poise::power

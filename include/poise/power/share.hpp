#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "poise/core/keep_loop.hpp"
#include "poise/core/math.hpp"
#include "poise/power/rules.hpp"

namespace poise::power {
namespace share {

inline constexpr int kExperts = 41;
inline constexpr int kLanes = 4;
inline constexpr int kPadded = 44;

/// What a loss does to a weight, with a learning rate of 4 and a share of 0.08.
struct Factors {
  float remains;  ///< Of the weight, after the loss.
  float kept;     ///< Of what remains, after sharing.

  static constexpr Factors of(float loss) {
    constexpr float kLogKept = math::log(1 - 0.08F);
    return {math::exp(-4 * loss), math::exp(kLogKept * loss)};
  }
};

/// The timeouts are 0, and 40 spaced geometrically from 0.002 to 2 break-evens.
struct Experts {
  std::array<float, kPadded> present{}, timeout{}, remains{}, kept{};
  float timeout_sum = 0;

  constexpr Experts() {
    for (int expert = 0; expert < kExperts; ++expert) {
      const float position = static_cast<float>(expert - 1) / (kExperts - 2);
      present[expert] = 1;
      timeout[expert] = expert == 0 ? 0 : 0.002F * math::exp(math::log(1000) * position);
      remains[expert] = Factors::of(timeout[expert] / 2).remains;
      kept[expert] = Factors::of(timeout[expert] / 2).kept;
      timeout_sum += timeout[expert];
    }
  }
};
inline constexpr Experts kTable;

/// Helmbold, Long, Sconyers and Sherrod's Share. Fixed timeouts are experts: each loses weight with
/// the energy that it would have wasted, and gives part of the rest to a pool that all share.
/// The timeout is their weighted mean. Times here are in break-evens.
class Rule {
 public:
  [[nodiscard]] constexpr Nanos timeout(Nanos break_even) const {
    return static_cast<Nanos>(mean_ * static_cast<float>(break_even));
  }

  constexpr void observe(Nanos break_even, Nanos length) {
    // Loss is half the excess over the oracle. Those who stayed awake all have the same, and a
    // sleeper's is half its timeout plus a common part, so no expert needs its own exponential.
    const float gap = std::min(static_cast<float>(length) / static_cast<float>(break_even), 3.0F);
    const Factors awake = gap > 1 ? Factors::of((gap - 1) / 2) : Factors{1, 1};
    const Factors asleep = gap < 1 ? Factors::of((1 - gap) / 2) : Factors{1, 1};

    // Sums are kept by lane, so that they vectorise and still round alike everywhere.
    std::array<float, kLanes> totals{};
    std::array<float, kLanes> pools{};
    std::array<float, kLanes> moments{};
    for (int first = 0; first < kPadded; first += kLanes) {
      POISE_KEEP_LOOP
      for (int lane = 0; lane < kLanes; ++lane) {
        const int at = first + lane;
        const bool slept = gap > kTable.timeout[at];
        const float remains = either(slept, asleep.remains * kTable.remains[at], awake.remains);
        const float kept = either(slept, asleep.kept * kTable.kept[at], awake.kept);
        const float weight = (weights_[at] * scale_ + dividend_ * kTable.present[at]) * remains;
        weights_[at] = weight * kept;
        totals[lane] += weight;
        pools[lane] += weight - weights_[at];
        moments[lane] += weights_[at] * kTable.timeout[at];
      }
    }
    const auto sum = [](const auto& lanes) {
      return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
    };
    scale_ = 1 / sum(totals);
    dividend_ = sum(pools) * scale_ * (1.0F / kExperts) + kFloor;
    mean_ = sum(moments) * scale_ + dividend_ * kTable.timeout_sum;
  }

 private:
  /// Keeps weights out of the subnormal range, where arithmetic is slow.
  static constexpr float kFloor = 1e-25F;

  /// A choice made with a mask, since GCC does not vectorise one between products.
  static constexpr float either(bool first, float a, float b) {
    const std::int32_t mask = -static_cast<std::int32_t>(first);
    return std::bit_cast<float>((std::bit_cast<std::int32_t>(a) & mask) |
                                (std::bit_cast<std::int32_t>(b) & ~mask));
  }

  // An expert's weight is weights_ x scale_ + dividend_, which the next pass works out as it goes.
  std::array<float, kPadded> weights_{};
  float scale_ = 0;
  float dividend_ = 1.0F / kExperts;
  float mean_ = kTable.timeout_sum / kExperts;
};

}  // namespace share

using Share = EachStep<share::Rule>;

}  // namespace poise::power

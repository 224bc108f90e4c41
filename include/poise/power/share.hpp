#pragma once

#include <algorithm>
#include <array>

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
  constexpr Rule() { std::fill_n(weights_.begin(), kExperts, 1.0F / kExperts); }

  [[nodiscard]] constexpr Nanos timeout(Nanos break_even) const {
    return static_cast<Nanos>(mean_ * static_cast<float>(break_even));
  }

  constexpr void observe(Nanos break_even, Nanos length) {
    // Loss is half the excess over the oracle. Those who stayed awake all have the same, and a
    // sleeper's is half its timeout plus a common part, so no expert needs an exponential of its
    // own.
    const float gap = std::min(static_cast<float>(length) / static_cast<float>(break_even), 3.0F);
    const Factors awake = gap > 1 ? Factors::of((gap - 1) / 2) : Factors{1, 1};
    const Factors asleep = gap < 1 ? Factors::of((1 - gap) / 2) : Factors{1, 1};

    std::array<float, kPadded> shared{};
    for (int expert = 0; expert < kPadded; ++expert) {
      // A mask and not a choice between the products, which GCC would not vectorise.
      const auto slept = static_cast<float>(gap > kTable.timeout[expert]);
      const float remains =
          slept * asleep.remains * kTable.remains[expert] + (1 - slept) * awake.remains;
      const float kept = slept * asleep.kept * kTable.kept[expert] + (1 - slept) * awake.kept;
      const float weight = weights_[expert] * remains;
      weights_[expert] = weight * kept;
      shared[expert] = weight - weights_[expert];
    }
    const float pool = dot(shared, kTable.present);
    const float scale = 1 / (dot(weights_, kTable.present) + pool);
    const float dividend = pool * scale / kExperts + kFloor;
    mean_ = dot(weights_, kTable.timeout) * scale + dividend * kTable.timeout_sum;
    for (int expert = 0; expert < kPadded; ++expert) {
      weights_[expert] = weights_[expert] * scale + dividend * kTable.present[expert];
    }
  }

 private:
  using Vector = std::array<float, kPadded>;

  /// Keeps weights out of the subnormal range, where arithmetic is slow.
  static constexpr float kFloor = 1e-25F;

  /// Summed by lane, so that it vectorises and still rounds alike everywhere.
  static constexpr float dot(const Vector& a, const Vector& b) {
    std::array<float, kLanes> lanes{};
    for (int first = 0; first < kPadded; first += kLanes) {
      for (int lane = 0; lane < kLanes; ++lane) lanes[lane] += a[first + lane] * b[first + lane];
    }
    return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
  }

  Vector weights_{};
  float mean_ = kTable.timeout_sum / kExperts;
};

}  // namespace share

using Share = EachStep<share::Rule>;

}  // namespace poise::power

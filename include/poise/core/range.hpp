#pragma once

#include "poise/core/random.hpp"

namespace poise {

/// A closed interval. A single number converts to the interval that holds only it.
struct Range {
  float low = 0;
  float high = 0;

  constexpr Range() = default;
  constexpr Range(float value) : low(value), high(value) {}
  constexpr Range(float from, float to) : low(from), high(to) {}

  static constexpr Range around_zero(float limit) { return {-limit, limit}; }

  [[nodiscard]] constexpr float middle() const { return (low + high) / 2; }
  [[nodiscard]] constexpr float width() const { return high - low; }

  /// A single number costs no draw, which keeps short episodes cheap.
  constexpr float draw(Random& random) const {
    return low == high ? low : random.uniform(low, high);
  }

  friend constexpr bool operator==(const Range&, const Range&) = default;
};

}  // namespace poise

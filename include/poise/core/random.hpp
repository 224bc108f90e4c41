#pragma once

#include <cstdint>

#include "poise/core/math.hpp"

namespace poise {

/// Counter-based random numbers: draw n is a hash (SplitMix64's) of the start plus n strides. One
/// word is the whole state, and parallel workers can jump to their own draws with ahead().
struct Random {
  std::uint64_t counter = 0;

  /// Each pair of a seed and a stream gives an unrelated sequence.
  static constexpr Random from(std::uint64_t seed, std::uint64_t stream = 0) {
    return {mix(mix(seed + kStride) + stream * kStride)};
  }

  /// This generator as it will be after `draws` calls of bits(), below() or uniform().
  [[nodiscard]] constexpr Random ahead(std::uint64_t draws) const {
    return {counter + draws * kStride};
  }

  constexpr std::uint64_t bits() { return mix(counter += kStride); }

  /// From 0 to bound - 1.
  constexpr std::uint32_t below(std::uint32_t bound) {
    return static_cast<std::uint32_t>((bits() >> 32) * bound >> 32);
  }

  /// In [0, 1).
  constexpr float uniform() {
    return static_cast<float>(static_cast<std::int32_t>(bits() >> 40)) * 0x1p-24F;
  }

  constexpr float uniform(float low, float high) { return low + (high - low) * uniform(); }

  /// Mean 0 and deviation 1, by Box and Muller's method.
  constexpr float normal() {
    const float radius = math::sqrt(-2 * math::log(1 - uniform()));
    return radius * math::sin_cos(uniform(-math::kPi, math::kPi)).cos;
  }

 private:
  static constexpr std::uint64_t kStride = 0x9E3779B97F4A7C15;

  static constexpr std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
    return x ^ (x >> 31);
  }
};

}  // namespace poise

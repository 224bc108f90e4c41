#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace poise {

/// A signed 16-bit number with `kFraction` bits after the point. Results saturate, and a product
/// rounds to the nearest with ties upward: what an adder and a 16 x 16 multiplier give.
template <int kFraction>
struct Fixed {
  static_assert(kFraction > 0 && kFraction < 15);

  std::int16_t raw = 0;

  constexpr Fixed() = default;
  /// For constants: at compile time it leaves no floating point in the program.
  constexpr explicit Fixed(float value)
      : raw(static_cast<std::int16_t>(std::clamp(
            value * (1 << kFraction) + (value < 0 ? -0.5F : 0.5F), -32768.F, 32767.F))) {}

  static constexpr Fixed from_raw(std::int32_t raw) {
    Fixed number;
    number.raw = static_cast<std::int16_t>(std::clamp<std::int32_t>(raw, INT16_MIN, INT16_MAX));
    return number;
  }

  constexpr explicit operator float() const { return static_cast<float>(raw) / (1 << kFraction); }

  friend constexpr Fixed operator+(Fixed a, Fixed b) { return from_raw(a.raw + b.raw); }
  friend constexpr Fixed operator-(Fixed a, Fixed b) { return from_raw(a.raw - b.raw); }
  friend constexpr Fixed operator*(Fixed a, Fixed b) {
    return from_raw((std::int32_t{a.raw} * b.raw + (1 << (kFraction - 1))) >> kFraction);
  }
  friend constexpr bool operator==(Fixed a, Fixed b) { return a.raw == b.raw; }
  friend constexpr bool operator<(Fixed a, Fixed b) { return a.raw < b.raw; }
};

/// log2(x) for x >= 1 with `kFraction` bits after the point, by Mitchell's approximation: the
/// place of the leading one, then the bits that follow it. It never decreases as x grows.
template <int kFraction>
constexpr int fixed_log2(std::uint64_t x) {
  const int zeros = std::countl_zero(x);
  return ((62 - zeros) << kFraction) + static_cast<int>(x << zeros >> (63 - kFraction));
}

/// The least x whose fixed_log2 is `log`, for log >= kFraction << kFraction.
template <int kFraction>
constexpr std::uint64_t fixed_exp2(int log) {
  constexpr int kOne = 1 << kFraction;
  return static_cast<std::uint64_t>(kOne + log % kOne) << (log / kOne - kFraction);
}

}  // namespace poise

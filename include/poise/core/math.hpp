#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

/// Elementary functions made of IEEE additions, multiplications and divisions alone, so that they
/// give the same bits on every machine. C libraries do not.
namespace poise::math {

inline constexpr float kPi = 3.14159265358979F;
inline constexpr float kLn2 = 0.693147180559945F;

constexpr float abs(float x) {
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(x) & 0x7FFFFFFFU);
}

constexpr bool is_finite(float x) {
  return (std::bit_cast<std::uint32_t>(x) & 0x7F800000U) != 0x7F800000U;
}

/// NaN gives `low`, so the result is always safe to turn into an index.
constexpr float clamp(float x, float low, float high) {
  const float raised = x > low ? x : low;
  return raised < high ? raised : high;
}

/// IEEE 754 fixes the rounding of a square root, so the machine's own is the same everywhere.
template <std::same_as<float> T>
constexpr T sqrt(T x) {
  return __builtin_sqrtf(x);
}

/// The nearest whole number, ties to even, for |x| < 2^22.
constexpr float round(float x) {
  constexpr float kDropsFraction = 0x1.8p23F;
  return (x + kDropsFraction) - kDropsFraction;
}

struct SinCos {
  float sin;
  float cos;
};

/// A balanced pole never leans further.
inline constexpr float kSmallAngle = kPi / 4;

/// sin_cos() for |x| <= kSmallAngle, with no branch.
constexpr SinCos small_sin_cos(float x) {
  const float x2 = x * x;
  const float x4 = x2 * x2;
  return {x + x * x2 * ((-1.0F / 6 + x2 * (1.0F / 120)) + x4 * (-1.0F / 5040 + x2 * 2.73e-6F)),
          (1 - 0.5F * x2) + x4 * ((1.0F / 24 - x2 * (1.0F / 720)) + x4 * 2.45e-5F)};
}

/// Within 2e-7 for |x| <= 1000.
constexpr SinCos sin_cos(float x) {
  if (abs(x) <= kSmallAngle) return small_sin_cos(x);

  // Half of pi is split so that the product with its leading part is exact.
  const float quarters = round(clamp(x * (2 / kPi), -0x1p21F, 0x1p21F));
  const SinCos near = small_sin_cos((x - quarters * 1.5703125F) - quarters * 4.83826794897e-4F);
  const auto quadrant = static_cast<std::uint32_t>(static_cast<std::int32_t>(quarters));
  const auto with_sign = [](float value, std::uint32_t bit_one) {
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) ^ (bit_one & 2U) << 30);
  };
  const float either[] = {near.sin, near.cos};
  return {with_sign(either[quadrant & 1U], quadrant),
          with_sign(either[~quadrant & 1U], quadrant + 1)};
}

/// Within 3e-7 relative. The argument is clamped to [-87, 88], where the result is a normal float.
constexpr float exp(float x) {
  const float bounded = clamp(x, -87, 88);
  const float twos = round(bounded * (1 / kLn2));
  const float r = (bounded - twos * 0.693359375F) + twos * 2.12194440e-4F;
  const float tail = 1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720 + r * (1.0F / 5040)));
  const float series = 1 + r * (1 + r * (0.5F + r * (1.0F / 6 + r * tail)));
  return series * std::bit_cast<float>((static_cast<std::int32_t>(twos) + 127) << 23);
}

/// The natural logarithm of a positive normal number, within 3e-7 relative.
constexpr float log(float x) {
  // Split x into a power of two and a factor between the square roots of 1/2 and 2.
  const auto bits = std::bit_cast<std::int32_t>(x);
  const std::int32_t twos = (bits - std::bit_cast<std::int32_t>(0.70710678F)) >> 23;
  const auto factor = std::bit_cast<float>(bits - twos * (1 << 23));
  const float s = (factor - 1) / (factor + 1);
  const float s2 = s * s;
  const float series = s2 * (1.0F / 3 + s2 * (1.0F / 5 + s2 * (1.0F / 7 + s2 * (1.0F / 9))));
  return static_cast<float>(twos) * kLn2 + 2 * (s + s * series);
}

/// Within 2e-7.
constexpr float tanh(float x) { return 1 - 2 / (exp(2 * x) + 1); }

}  // namespace poise::math

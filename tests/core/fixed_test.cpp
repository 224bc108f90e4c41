#include "poise/core/fixed.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>

namespace poise {
namespace {

RC_GTEST_PROP(Fixed, IsRealArithmeticRoundedAndSaturated, (std::int16_t a, std::int16_t b)) {
  using Q = Fixed<12>;
  const auto nearest = [](double raw) {
    return std::clamp(std::floor(raw + 0.5), -32768., 32767.);
  };
  RC_ASSERT((Q::from_raw(a) + Q::from_raw(b)).raw == nearest(a + b));
  RC_ASSERT((Q::from_raw(a) - Q::from_raw(b)).raw == nearest(a - b));
  RC_ASSERT((Q::from_raw(a) * Q::from_raw(b)).raw == nearest(a / 4096.0 * b));
  RC_ASSERT(Q(static_cast<float>(Q::from_raw(a))).raw == a);
}

TEST(Fixed, LogarithmIsWithinMitchellsBoundAndInvertedByExp2) {
  for (std::uint64_t x = 16; x < std::uint64_t{1} << 62; x += x / 37 + 1) {
    const int log = fixed_log2<4>(x);
    ASSERT_NEAR(log / 16.0, std::log2(static_cast<double>(x)) - 0.075, 0.076) << x;
    ASSERT_LE(fixed_exp2<4>(log), x);
    ASSERT_GT(fixed_exp2<4>(log + 1), x);
  }
  EXPECT_EQ(fixed_log2<4>(1), 0);
}

}  // namespace
}  // namespace poise

#include "poise/core/math.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "poise/core/random.hpp"

namespace poise {
namespace {

TEST(Math, AgreesWithTheCLibraryWithinTheStatedBounds) {
  Random random = Random::from(1);
  for (int i = 0; i < 200'000; ++i) {
    const float angle = random.uniform(-1, 1) * (i % 2 == 0 ? 4.0F : 1000.0F);
    ASSERT_NEAR(math::sin_cos(angle).sin, std::sin(double{angle}), 2e-7) << angle;
    ASSERT_NEAR(math::sin_cos(angle).cos, std::cos(double{angle}), 2e-7) << angle;
    ASSERT_NEAR(math::tanh(angle), std::tanh(double{angle}), 2e-7) << angle;
    const float power = random.uniform(-87, 88);
    const float grown = math::exp(power);
    ASSERT_NEAR(grown / std::exp(double{power}), 1, 3e-7) << power;
    ASSERT_NEAR(math::log(grown) / std::log(double{grown}), 1, 3e-7) << grown;
  }
}

TEST(Math, ClampTurnsNanIntoTheLowerBound) { EXPECT_EQ(math::clamp(NAN, -1, 1), -1); }

}  // namespace
}  // namespace poise

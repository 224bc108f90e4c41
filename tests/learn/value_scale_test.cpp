#include "poise/learn/value_scale.hpp"

#include <gtest/gtest.h>

namespace poise {
namespace {

TEST(ValueScale, MapsEveryEpisodesReturnByOneRisingLine) {
  Random random = Random::from(1);
  for (const Range rewards : {Range(1), Range(-1), Range(-30, 50), Range(2, 9)}) {
    const ValueScale scale({.discount = 0.9F}, rewards);
    const double best = std::max(rewards.high, 0.0F);
    const double width = best - std::min(rewards.low, 0.0F);
    for (int length = 1; length < 60; ++length) {
      double raw = 0;
      double scaled = 0;
      for (int to_go = 0; to_go < length; ++to_go) {
        const float reward = rewards.draw(random);
        raw = reward + 0.9 * raw;
        scaled = scale.reward(reward, to_go == 0) + 0.9 * scaled;
      }
      EXPECT_NEAR(scaled, (0.1 * raw - best) / width, 1e-5);
      EXPECT_NEAR(scale.bounded(static_cast<float>(scaled)), scaled, 1e-6);
    }
  }
}

}  // namespace
}  // namespace poise

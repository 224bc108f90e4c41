#include "poise/core/random.hpp"

#include <gtest/gtest.h>

#include <array>
#include <set>

namespace poise {
namespace {

TEST(Random, AheadEqualsDrawingOneByOne) {
  const Random start = Random::from(3);
  Random stepped = start;
  for (int i = 0; i < 100; ++i) EXPECT_EQ(start.ahead(i).bits(), stepped.bits());
}

TEST(Random, NeighbouringSeedsAndStreamsShareNoDraws) {
  std::set<std::uint64_t> seen;
  for (int i = 0; i < 400; ++i) {
    Random random = Random::from(i / 20, i % 20);
    for (int draw = 0; draw < 50; ++draw) ASSERT_TRUE(seen.insert(random.bits()).second);
  }
}

TEST(Random, DistributionsHaveTheirMoments) {
  constexpr int kDraws = 140'000;
  Random random = Random::from(5);
  std::array<int, 7> counts{};
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < kDraws; ++i) {
    ++counts.at(random.below(7));
    const double x = random.normal();
    sum += x;
    squares += x * x;
  }
  for (const int count : counts) EXPECT_NEAR(count, kDraws / 7.0, 500);
  EXPECT_NEAR(sum / kDraws, 0, 0.01);
  EXPECT_NEAR(squares / kDraws, 1, 0.015);
}

}  // namespace
}  // namespace poise

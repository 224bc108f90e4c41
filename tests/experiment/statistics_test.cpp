#include "experiment/statistics.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

namespace poise {
namespace {

Estimate median_of_ranks(int count) {
  std::vector<double> ranks(count);
  std::iota(ranks.rbegin(), ranks.rend(), 1);
  return median_of(ranks);
}

// The ranks are those of the sign test's tables.
TEST(Statistics, TheMediansIntervalHasTheTabulatedRanks) {
  EXPECT_TRUE(std::isnan(median_of_ranks(5).low));
  for (const auto& [count, low] : {std::pair{6, 1}, {10, 2}, {20, 6}, {100, 40}, {10'000, 4902}}) {
    const Estimate median = median_of_ranks(count);
    EXPECT_EQ(median.value, (count + 1) / 2.0);
    EXPECT_EQ(median.low, low);
    EXPECT_EQ(median.high, count + 1 - low);
  }
}

TEST(Statistics, RunsThatNeverSolvedCountAsTheSlowest) {
  EXPECT_EQ(median_of({10, HUGE_VAL, 30}).value, 30);
  EXPECT_EQ(median_of({10, HUGE_VAL}).value, HUGE_VAL);
}

TEST(Statistics, SharesHaveWilsonsInterval) {
  EXPECT_NEAR(share_of(8, 10).low, 0.4902, 1e-4);
  EXPECT_NEAR(share_of(8, 10).high, 0.9433, 1e-4);
  EXPECT_NEAR(share_of(0, 20).high, 0.1611, 1e-4);
}

}  // namespace
}  // namespace poise

#include "poise/power/learn.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "poise/power/manager.hpp"
#include "power/workloads.hpp"

namespace poise::power::test {
namespace {

using enum PolicyKind;

double waste(const power::Run& result, PolicyKind kind) {
  return energy(result, kind) / energy(result, kOracle) - 1;
}

RC_GTEST_PROP(Bins, TheCheapestTimeoutIsTheOneThatBruteForceFinds, (std::uint64_t seed)) {
  using Scale = FullShape::Scale;
  Random random = Random::from(seed);
  Scale::Weights weights{};
  for (int left = 12; left-- > 0;)
    weights[random.below(Scale::kCount - 1)] += random.below(1 << 27);
  const Ticks break_even = 64 + random.below(1 << 20);
  const auto cost = [&](Ticks timeout) {
    std::uint64_t total = 0;
    for (int bin = 0; bin < Scale::kCount; ++bin) {
      const Ticks middle = (Scale::kEdges[bin] + Scale::kEdges[bin + 1]) / 2;
      total += std::uint64_t{weights[bin]} * timeout_cost(timeout, middle, break_even);
    }
    return total;
  };
  RC_ASSERT(Scale::cheapest(weights, 0, break_even) ==
            *std::ranges::min_element(Scale::kEdges, {}, cost));
}

TEST(Learn, StartsAtHalfOfBreakEven) {
  Manager<Learn> manager(make_ladder(ideal_device(64).states));
  EXPECT_EQ(manager.plan(0)[0], 32 * kSecond);
}

TEST(Learn, CountsItsWayThroughABurst) {
  // The gaps within a burst are all alike, so only their number says which is the last.
  const auto result =
      run(from_gaps(900, [](int at) { return at % 6 == 5 ? 40 : 0.3; }), ideal_device());
  EXPECT_GT(waste(result, kBestTimeout), 0.1);
  EXPECT_LT(waste(result, kLearn), 0.02);
  EXPECT_LT(waste(result, kLearnSmall), 0.02);
}

TEST(Learn, FollowsAChangingWorkload) {
  const auto result =
      run(from_gaps(4000, [](int at) { return at / 500 % 2 ? 0.5 : 3; }), ideal_device());
  EXPECT_GT(waste(result, kBestTimeout), 0.3);
  EXPECT_LT(waste(result, kLearn), 0.02);
}

TEST(Learn, TellsOnePastFromAnotherByTheTimeOfDay) {
  Learner<FullShape> learner;
  for (int day = 0; day < 30; ++day) {
    Random random = Random::from(day);
    const bool night = random.below(2) == 0;
    // The same run of tiny gaps comes before both kinds of period.
    for (int gap = 0; gap < 5000; ++gap) learner.observe({}, 1);
    learner.observe({.time_of_day = night ? std::uint8_t{0} : std::uint8_t{128}},
                    night ? 3000 : 2000);
  }
  for (int gap = 0; gap < 5000; ++gap) learner.observe({}, 1);
  const auto odds_of_long = [&](std::uint8_t time) {
    const auto forecast = learner.forecast({.time_of_day = time});
    return 1.0 * forecast[FullShape::Scale::of(3000)] / forecast[FullShape::Scale::of(2000)];
  };
  EXPECT_GT(odds_of_long(0), 4 * odds_of_long(128));
}

TEST(Learn, StaysNearBreakEvenAgainstAnAdversary) {
  // Each period ends just after the learner has gone to sleep.
  Manager<Learn> manager(make_ladder(ideal_device().states));
  Nanos now = 0;
  Nanos paid = 0;
  Nanos safe = 0;
  for (int period = 0; period < 5000; ++period) {
    const Nanos timeout = manager.plan(now)[0];
    const Nanos length = timeout < kSecond ? timeout + 1 : period % 8 ? 3 * kSecond : kSecond / 2;
    paid += timeout_cost(timeout, length, kSecond);
    safe += timeout_cost(kSecond, length, kSecond);
    ASSERT_LE(paid, safe + safe / 63 + 4 * kSecond) << period;
    manager.observe(now, length);
    now += length;
  }
}

TEST(Guard, BetsOnlyWhatItHas) {
  Guard guard;
  for (int loss = 0; loss < 4; ++loss) {
    ASSERT_EQ(guard.allow(16, 4096), 16U);
    guard.settle(16);
  }
  EXPECT_EQ(guard.allow(16, 4096), 4096U);
  // Its share of the break-even timeout's own cost earns it another bet.
  for (int period = 0; period < 32; ++period) {
    guard.allow(4096, 4096);
    guard.settle(10'000);
  }
  EXPECT_EQ(guard.allow(16, 4096), 16U);
}

}  // namespace
}  // namespace poise::power::test

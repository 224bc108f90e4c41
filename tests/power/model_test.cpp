#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <numeric>

#include "power/workloads.hpp"

namespace poise::power::test {
namespace {

using enum PolicyKind;

const State kIdle{.power_w = 0.95};
const State kStandby{.power_w = 0.35, .enter_s = 0.4, .enter_j = 0.001, .wake_s = 1.2, .wake_j = 2};
const State kSleep{.power_w = 0.13, .enter_s = 0.67, .enter_j = 0.067, .wake_s = 1.6, .wake_j = 7};

TEST(Model, OneLongGapMatchesTheSumsByHand) {
  const auto result = run(requests({{0, 1}, {101, 1}}), device_with({kIdle, kSleep}));
  const double active = 2 * 1.9;
  const double break_even = (7.067 - 0.13 * 2.27) / 0.82;
  EXPECT_NEAR(energy(result, kAlwaysOn), active + 95, 1e-9);
  EXPECT_NEAR(energy(result, kGreedy), active + 7.067 + 0.13 * 99.33, 1e-9);
  EXPECT_NEAR(energy(result, kTimeout),
              active + 0.95 * break_even + 7.067 + 0.13 * (99.33 - break_even), 1e-8);
  EXPECT_NEAR(energy(result, kOracle), active + 7.067 + 0.13 * 97.73, 1e-9);
  EXPECT_DOUBLE_EQ(result.find(kGreedy)->mean_delay_s, 0.8);
  EXPECT_DOUBLE_EQ(result.find(kGreedy)->span_s, 103.6);
  EXPECT_EQ(result.find(kOracle)->max_delay_s, 0);
}

TEST(Model, RequestsDuringTransitionsWaitTheirTurnAndLaterOnesDoNotMove) {
  // Entry runs from 1 to 1.67 and waking to 3.27. The queue empties at 3.77, and it sleeps again.
  const Outcome greedy =
      *run(requests({{0, 1}, {1.2, 0.25}, {2, 0.25}, {50, 1}}), device_with({kIdle, kSleep}))
           .find(kGreedy);
  EXPECT_EQ(greedy.wakeups, 2U);
  EXPECT_NEAR(greedy.mean_delay_s, (2.07 + 1.52 + 1.6) / 4, 1e-12);
  EXPECT_NEAR(greedy.p99_delay_s, 2.07, 1e-12);
  EXPECT_NEAR(greedy.energy_j, 2.5 * 1.9 + 2 * 7.067 + 0.13 * (50 - 3.77 - 0.67), 1e-9);
}

TEST(Model, SteppingDeeperPaysTheDifferenceBetweenEntries) {
  const auto result = run(requests({{0, 0}, {100, 0}}), device_with({kIdle, kStandby, kSleep}));
  const double first = (2.001 - 0.35 * 1.6) / 0.6;
  const double second = ((7.067 - 0.13 * 2.27) - (2.001 - 0.35 * 1.6)) / 0.22;
  EXPECT_NEAR(energy(result, kTimeout),
              0.95 * first + 0.35 * (second - first - 0.4) + 0.13 * (100 - second - 0.27) + 7.067,
              1e-8);
  EXPECT_EQ(result.find(kTimeout)->wakeups, 1U);
}

TEST(Model, ThePercentileCountsRequestsAndNotPeriods) {
  Periods periods = requests({{0, 1}, {100, 1}});
  periods[0].requests = 99;
  const Device device = device_with({kIdle, kSleep});
  EXPECT_EQ(run(periods, device).find(kGreedy)->p99_delay_s, 0);
  periods[1].requests = 2;
  EXPECT_EQ(run(periods, device).find(kGreedy)->p99_delay_s, 1.6);
}

TEST(Ladder, LeavesOutStatesThatAreNeverCheapestOrTooSlow) {
  const std::vector<State> states = {kIdle, {.power_w = 0.9, .wake_j = 6}, kStandby, kSleep};
  const Ladder ladder = make_ladder(states);
  ASSERT_EQ(ladder.count, 2);
  EXPECT_EQ(ladder.steps[0].state, 2);
  EXPECT_NEAR(to_seconds(ladder.steps[0].break_even), 2.40, 0.005);
  EXPECT_EQ(make_ladder(states, {.max_latency_s = 1.6}).count, 1);
  EXPECT_NEAR(to_seconds(make_ladder(states, {.delay_price_w = 1}).steps[0].break_even), 4.40,
              0.005);
}

RC_GTEST_PROP(Model, TimeAndEnergyAddUp, (std::uint64_t seed)) {
  Random random = Random::from(seed);
  const Device device = random_device(random, false);
  const Periods periods = random_periods(random, 60);
  Nanos work = 0;
  for (const BusyPeriod& period : periods) work += period.end - period.start;
  for (const PolicyResult& result : run(periods, device).results) {
    const Outcome& outcome = result.outcome;
    const double resting_s = std::accumulate(outcome.state_s.begin(), outcome.state_s.end(), 0.0);
    const double total_s = outcome.active_s + outcome.entering_s + outcome.waking_s + resting_s;
    RC_ASSERT(std::abs(total_s - outcome.span_s) < 1e-9 * outcome.span_s);
    RC_ASSERT(outcome.active_s == to_seconds(work));
    RC_ASSERT(outcome.span_s >= to_seconds(periods.back().end));
    RC_ASSERT(outcome.span_s <= to_seconds(periods.back().end) + outcome.max_delay_s + 1e-6);
    RC_ASSERT(outcome.max_delay_s <= device.states.back().round_trip_s() + 1e-8);
    // Every transition here draws at least 1 W, and no state more than 2.
    RC_ASSERT(outcome.transition_j >= outcome.entering_s + outcome.waking_s - 1e-6);
    RC_ASSERT(outcome.energy_j >= outcome.transition_j + 2 * outcome.active_s);
    RC_ASSERT(outcome.energy_j <= outcome.transition_j + 2 * outcome.active_s + resting_s + 1e-6);
  }
}

RC_GTEST_PROP(Model, WithInstantTransitionsNothingBeatsTheOracle, (std::uint64_t seed)) {
  Random random = Random::from(seed);
  const Device device = random_device(random, true);
  const Periods periods = random_periods(random, 60);
  double least_j = 0;
  for (std::size_t at = 0; at < periods.size(); ++at) {
    least_j += device.active_w * to_seconds(periods[at].end - periods[at].start);
    const double gap_s = at == 0 ? 0 : to_seconds(periods[at].start - periods[at - 1].end);
    double gap_j = gap_s;
    for (const State& s : device.states)
      gap_j = std::min(gap_j, s.enter_j + s.wake_j + s.power_w * gap_s);
    least_j += gap_j;
  }
  const auto result = run(periods, device);
  RC_ASSERT(std::abs(energy(result, kOracle) - least_j) < 1e-9 * least_j);
  for (const PolicyResult& policy : result.results) {
    RC_ASSERT(policy.outcome.energy_j >= least_j * (1 - 1e-9));
  }
}

// A policy that makes requests wait skips the idle time between them, and the oracle does not.
RC_GTEST_PROP(Model, NothingBeatsTheOracleByMoreThanIdlingThroughItsStalls, (std::uint64_t seed)) {
  Random random = Random::from(seed);
  const Device device = random_device(random, false);
  const auto result = run(random_periods(random, 60), device);
  for (const PolicyResult& policy : result.results) {
    const double skipped_j = policy.outcome.stalled_s * device.states[0].power_w;
    RC_ASSERT(policy.outcome.energy_j + skipped_j >= energy(result, kOracle) * (1 - 1e-9));
  }
}

RC_GTEST_PROP(Model, BreakEvenIsWithinTwiceTheOracle, (std::uint64_t seed, bool instant)) {
  Random random = Random::from(seed);
  Device device = random_device(random, instant);
  device.active_w = 0;
  const Ladder ladder = make_ladder(device.states);
  const double worst_s = to_seconds(ladder.steps[random.below(ladder.count)].break_even) + 1e-6;
  for (const Periods& periods :
       {random_periods(random, 60), from_gaps(1, [&](int) { return worst_s; })}) {
    const auto result = run(periods, device, {.policies = {kTimeout}});
    RC_ASSERT(energy(result, kTimeout) <= 2 * energy(result, kOracle) * (1 + 1e-9));
  }
}

RC_GTEST_PROP(Model, BestTimeoutIsAsGoodAsAnyOther, (std::uint64_t seed)) {
  Random random = Random::from(seed);
  const auto result =
      run(random_periods(random, 200), ideal_device(), {.policies = {kBestTimeout}});
  random = Random::from(seed);
  const Periods periods = random_periods(random, 200);
  for (double timeout_s = 0.001; timeout_s < 100; timeout_s *= 1.5) {
    const auto other =
        run(periods, ideal_device(), {.policies = {kTimeout}, .timeout_s = timeout_s});
    RC_ASSERT(energy(result, kBestTimeout) <= 1.01 * energy(other, kTimeout));
  }
}

}  // namespace
}  // namespace poise::power::test

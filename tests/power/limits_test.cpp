#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>

#include "poise/power/budget.hpp"
#include "power/workloads.hpp"

namespace poise::power::test {
namespace {

using enum PolicyKind;

RC_GTEST_PROP(Limits, NoWindowOfADayHoldsMoreCyclesThanTheBudget, (std::uint64_t seed)) {
  Random random = Random::from(seed);
  const Device device = random_device(random, false);
  const std::uint32_t budget = random.below(12);
  std::map<PolicyKind, std::vector<Nanos>> sleeps;
  const auto watcher = [&](const power::Run&, PolicyKind kind) {
    return [&sleeps, kind](const Decision& decision) {
      if (decision.state != 0) sleeps[kind].push_back(decision.start + decision.timeouts[0]);
    };
  };
  run(random_periods(random, 150, 200), device, {.cycles_per_day = budget}, watcher);
  RC_ASSERT(sleeps[kGreedy].size() >= budget);
  for (const auto& [kind, times] : sleeps) {
    for (std::size_t at = budget; at < times.size(); ++at) {
      RC_ASSERT(times[at] - times[at - budget] > kDay);
    }
  }
}

RC_GTEST_PROP(Limits, NoRequestWaitsLongerThanTheLatencyLimit, (std::uint64_t seed)) {
  Random random = Random::from(seed);
  const Device device = random_device(random, false);
  const double limit_s = random.uniform(0, 4);
  const auto result = run(random_periods(random, 60), device, {.max_latency_s = limit_s});
  for (const PolicyResult& policy : result.results) {
    RC_ASSERT(policy.outcome.max_delay_s <= limit_s + 1e-9);
  }
}

TEST(Limits, ASpentBudgetDefersASleepAndDoesNotCancelIt) {
  const auto result =
      run(requests({{0, 0}, {10, 0}, {3 * 86'400, 0}}), ideal_device(), {.cycles_per_day = 1});
  EXPECT_EQ(result.find(kGreedy)->wakeups, 2U);
  EXPECT_DOUBLE_EQ(result.find(kGreedy)->state_s[0], 86'400 + 900 - 10);
}

TEST(Limits, AStateThatDoesNotWearIsFree) {
  const Device device =
      device_with({{.power_w = 1}, {.power_w = 0.5, .wake_j = 0.1, .wears = false}, {.wake_j = 1}});
  const auto result = run(from_gaps(50, [](int) { return 100; }), device, {.cycles_per_day = 3});
  EXPECT_EQ(result.find(kGreedy)->wakeups, 50U);
  EXPECT_DOUBLE_EQ(result.find(kGreedy)->state_s[2], 300);
}

TEST(Limits, AClockThatStepsBackRefillsNothing) {
  CycleLog log;
  log.add(10 * kDay);
  log.advance(kDay);
  log.advance(10 * kDay + kDay / 2);
  EXPECT_EQ(log.used(), 1U);
  log.advance(500 * kDay);
  EXPECT_EQ(log.used(), 0U);
}

TEST(Limits, LearnKeepsScarceCyclesForTheLongSleeps) {
  // Every third hour brings twenty gaps that would each just repay a cycle, then a long one.
  const Periods periods = from_gaps(21 * 56, [](int at) { return at % 21 < 20 ? 200 : 6800; });
  const auto result = run(periods, load_device("nas"));
  EXPECT_LT(energy(result, kLearn), 0.7 * energy(result, kTimeout));
  EXPECT_LT(energy(result, kLearn), 1.02 * energy(result, kBestTimeout));
}

TEST(Limits, LearnSpendsCyclesThatWouldGoUnused) {
  // One gap an hour repays a cycle, but not the full price of one.
  const Periods periods = from_gaps(30 * 24 * 311, [](int at) { return at % 311 == 0 ? 500 : 10; });
  const auto result = run(periods, device_with({{.power_w = 1}, {.wake_j = 20}}),
                          {.policies = {kTimeout, kLearn}, .cycles_per_day = 32});
  EXPECT_EQ(result.find(kTimeout)->wakeups, 30U * 24);
  EXPECT_GT(result.find(kLearn)->wakeups, 30U * 24 * 9 / 10);
}

TEST(Limits, ASpentBudgetRestoresTheFullPrice) {
  CycleDiscount discount;
  for (int day = 0; day < 4; ++day) discount.update(day * kDay, 0, 27);
  EXPECT_EQ(discount.of(kDay), kDay / 8);
  discount.update(3 * kDay, 27, 27);
  EXPECT_EQ(discount.of(kDay), kDay);
}

TEST(Limits, ThreadsChangeNoResult) {
  Random random = Random::from(2);
  const Periods periods = random_periods(random, 2500);
  const auto one = run(periods, load_device("fujitsu"));
  const auto three = run(periods, load_device("fujitsu"), {.threads = 3});
  for (const PolicyResult& result : one.results) {
    EXPECT_EQ(energy(three, result.kind), result.outcome.energy_j);
  }
}

TEST(Limits, APriceOnDelayBuysLessOfIt) {
  Random random = Random::from(1);
  const Periods periods = random_periods(random, 2000);
  const auto cost = [&](double told_w) {
    const auto result =
        run(periods, load_device("wlan"), {.policies = {kLearn}, .delay_price_w = told_w});
    return energy(result, kLearn) + 100 * result.find(kLearn)->waking_s;
  };
  EXPECT_LT(cost(100), 0.6 * cost(0));
}

}  // namespace
}  // namespace poise::power::test

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstring>
#include <map>

#include "poise/power/manager.hpp"
#include "power/policies.hpp"
#include "power/workloads.hpp"

namespace poise::power::test {
namespace {

using enum PolicyKind;
using testing::ElementsAre;

const Ladder kOneSecond = make_ladder(ideal_device().states);

/// The timeout, in seconds, that follows each of these idle times.
template <class Policy>
std::vector<double> timeouts_after(const std::vector<double>& gaps_s) {
  Manager<Policy> manager(kOneSecond);
  std::vector<double> timeouts;
  for (const double gap_s : gaps_s) {
    manager.observe(0, to_nanos(gap_s));
    timeouts.push_back(to_seconds(manager.plan(0)[0]));
  }
  return timeouts;
}

std::map<PolicyKind, std::vector<std::vector<Nanos>>> plans_for(const Periods& periods,
                                                                const Device& device) {
  std::map<PolicyKind, std::vector<std::vector<Nanos>>> plans;
  run(periods, device, {.cycles_per_day = 20}, [&](const power::Run&, PolicyKind kind) {
    return [&plans, kind](const Decision& decision) {
      plans[kind].emplace_back(decision.timeouts.begin(), decision.timeouts.end());
    };
  });
  return plans;
}

RC_GTEST_PROP(Policies, NoneSeesTheFuture, (std::uint64_t seed)) {
  Random random = Random::from(seed);
  const Device device = random_device(random, true);
  const Periods periods = random_periods(random, 80);
  // From the end of one idle period on, the other future differs.
  const std::size_t fork = 1 + random.below(79);
  Periods other(periods.begin(), periods.begin() + static_cast<std::ptrdiff_t>(fork));
  const Nanos resumed = other.back().end + 1 + to_nanos(std::exp(3 * random.normal()));
  for (const BusyPeriod& period : random_periods(random, 20)) {
    other.push_back({resumed + period.start, resumed + period.end});
  }
  auto first = plans_for(periods, device);
  auto second = plans_for(other, device);
  RC_ASSERT(first.size() == kPolicyNames.size() - 2);
  for (auto& [kind, plans] : first) {
    RC_ASSERT(std::equal(plans.begin(), plans.begin() + static_cast<std::ptrdiff_t>(fork),
                         second[kind].begin()));
  }
}

RC_GTEST_PROP(Policies, PuttingOffThePlanChangesNothing, (std::uint64_t seed)) {
  Random random = Random::from(seed);
  const Device device = random_device(random, random.below(2) == 0);
  const Periods periods = random_periods(random, 100, 0.1);
  const SimulationSettings settings{.cycles_per_day = 1 << random.below(31)};
  const auto lazy = run(periods, device, settings);
  const auto eager =
      run(periods, device, settings, [](auto&&...) { return [](const Decision&) {}; });
  for (const PolicyKind kind : every_policy()) RC_ASSERT(energy(lazy, kind) == energy(eager, kind));
}

TEST(Policies, ResumeFromTheirBytes) {
  const Ladder ladder = make_ladder(load_device("fujitsu").states, {.cycles_per_day = 40});
  const auto check = [&]<class Policy>(const Policy& fresh) {
    Manager<Policy> unbroken(ladder, fresh);
    Manager<Policy> resumed(ladder, fresh);
    Random random = Random::from(2);
    for (Nanos now = 0; now < 3 * kDay;) {
      Manager<Policy> restarted(ladder);
      std::memcpy(&restarted.policy, &resumed.policy, sizeof(Policy));
      std::memcpy(&restarted.cycles, &resumed.cycles, sizeof(CycleLog));
      resumed = restarted;
      const Plan plan = unbroken.plan(now);
      ASSERT_EQ(resumed.plan(now), plan);
      const Nanos length = 1 + to_nanos(20 * std::exp(2.5 * random.normal()));
      for (auto* manager : {&unbroken, &resumed}) {
        if (length > plan[0]) manager->took_step(0, now + plan[0]);
        manager->observe(now, length);
      }
      now += length + kSecond;
    }
  };
  for (const PolicyKind kind : every_policy()) {
    if (is_causal(kind)) with_policy(kind, ladder, {}, check);
  }
}

TEST(Policies, EachUsesEverySleepState) {
  const Device device =
      device_with({{.power_w = 1}, {.power_w = 0.5, .wake_j = 0.5}, {.wake_j = 10}});
  const auto result = run(from_gaps(400, [](int at) { return at / 100 % 2 ? 5 : 200; }), device);
  for (const PolicyKind kind : {kTimeout, kAdaptiveTimeout, kPredictive, kProbabilistic,
                                kStochastic, kTree, kShare, kLearn}) {
    EXPECT_GT(result.find(kind)->state_s[1], 500) << name_of(kind);
    EXPECT_GT(result.find(kind)->state_s[2], 30'000) << name_of(kind);
  }
}

TEST(AdaptiveTimeout, ShortensAfterAGoodSleepAndLengthensAfterABadOne) {
  EXPECT_THAT(timeouts_after<AdaptiveTimeout>({5, 0.1, 1, 1.5, 2}),
              ElementsAre(0.75, 0.75, 1.125, 1.6875, 2));
}

TEST(Predictive, SleepsAtOnceWhileTheAverageIsPastBreakEven) {
  EXPECT_THAT(timeouts_after<Predictive>({1.5, 1.5, 1e6, 0.1, 0.1}), ElementsAre(1, 0, 0, 0, 1));
}

TEST(Probabilistic, WaitsOutTheShortPeriodsInItsWindow) {
  std::vector<double> gaps(64, 0.7);
  for (int at = 0; at < 64; ++at) gaps.push_back(at % 2 ? 0.1 : 30);
  const auto timeouts = timeouts_after<Probabilistic>(gaps);
  EXPECT_GT(timeouts[63], 0.7);
  EXPECT_NEAR(timeouts.back(), 0.125, 1e-4);
}

TEST(Stochastic, ActsOnTheStateOfTheChain) {
  std::vector<double> gaps(40);
  for (int at = 0; at < 40; ++at) gaps[at] = at % 2 ? 0.6 : 30;
  const auto timeouts = timeouts_after<Stochastic>(gaps);
  EXPECT_GT(timeouts[38], 0.6);
  EXPECT_LT(timeouts[39], 0.01);
}

TEST(LearningTree, LearnsAPatternThatNeedsSeveralPeriodsOfHistory) {
  std::vector<double> gaps(100);
  for (int at = 0; at < 100; ++at) gaps[at] = at % 5 == 4 ? 30 : 0.5;
  const auto timeouts = timeouts_after<LearningTree>(gaps);
  EXPECT_THAT(std::vector(timeouts.end() - 5, timeouts.end()), ElementsAre(1, 1, 1, 0, 1));
}

TEST(Share, MatchesThePublishedAlgorithmInDoublePrecision) {
  Random random = Random::from(3);
  std::vector<double> gaps(1000);
  for (double& gap : gaps) gap = 1e-6 + 0.3 * std::exp(2 * random.normal());
  const auto timeouts = timeouts_after<Share>(gaps);

  std::vector<double> weights(41, 1);
  const auto expert = [](int at) { return at == 0 ? 0 : 0.002 * std::pow(1000, (at - 1) / 39.0); };
  for (std::size_t period = 0; period < gaps.size(); ++period) {
    const double gap = gaps[period];
    double pool = 0;
    for (int at = 0; at < 41; ++at) {
      const double loss = ((gap <= expert(at) ? gap : expert(at) + 1) - std::min(gap, 1.0)) / 2;
      const double weight = weights[at] * std::exp(-4 * loss);
      weights[at] = weight * std::pow(0.92, loss);
      pool += weight - weights[at];
    }
    double total = 0;
    double mean = 0;
    for (int at = 0; at < 41; ++at) {
      total += weights[at] += pool / 41;
      mean += weights[at] * expert(at);
    }
    for (double& weight : weights) weight /= total;
    ASSERT_NEAR(timeouts[period], mean / total, 1e-4) << period;
  }
}

template <class Policy>
class SarsaTest : public testing::Test {};
using SarsaForms = testing::Types<Sarsa, FixedSarsa>;
TYPED_TEST_SUITE(SarsaTest, SarsaForms);

TYPED_TEST(SarsaTest, FollowsTheRuleByHand) {
  TypeParam sarsa;
  const auto value = [&](int state, Candidate candidate) {
    return static_cast<float>(sarsa.values()[state][static_cast<int>(candidate)]);
  };
  sarsa.observe(kOneSecond, 0, 20 * kSecond);
  EXPECT_EQ(sarsa.reward(), -1);
  EXPECT_EQ(value(0, Candidate::kTimeout), -0.125F);
  sarsa.observe(kOneSecond, 0, 20 * kSecond);
  EXPECT_EQ(sarsa.winner(), Candidate::kTimeout);
  sarsa.observe(kOneSecond, 0, 20 * kSecond);
  EXPECT_EQ(value(7, Candidate::kTimeout), -0.125F + 0.125F * (-1 + 0.125F));
  EXPECT_EQ(sarsa.winner(), Candidate::kGreedy);
  sarsa.observe(kOneSecond, 0, 20 * kSecond);
  sarsa.observe(kOneSecond, 0, 20 * kSecond);
  EXPECT_EQ(sarsa.reward(), 1);
  EXPECT_EQ(value(7, Candidate::kGreedy), 0.125F + 0.125F * (1 + 0.5F * 0.125F - 0.125F));
}

}  // namespace
}  // namespace poise::power::test

#include "power/workloads.hpp"
#include "testing.hpp"

namespace poise::power::test {
namespace {

TEST(Polling, CountsFromThePollThatSawARequestAndActsAtAPoll) {
  // The request that ends at 0.5 is seen at 2, and a timeout of 3 s has passed by the poll at 6.
  const SimulationSettings settings{
      .policies = {PolicyKind::kTimeout}, .timeout_s = 3, .poll_s = 2};
  const auto outcome = [&](double arrival_s) {
    return run(requests({{0, 0.5}, {arrival_s, 0}}), ideal_device(), settings).results[0].outcome;
  };
  EXPECT_EQ(outcome(6).wakeups, 0);
  EXPECT_EQ(outcome(6.5).wakeups, 1);
  EXPECT_THAT(outcome(100).state_s, testing::ElementsAre(5.5, 94));
}

TEST(Polling, EvenGreedyWaitsForOneQuietInterval) {
  const SimulationSettings settings{.policies = {PolicyKind::kGreedy}, .poll_s = 1};
  const auto result =
      run(requests({{0, 0}, {0.9, 0}, {1.9, 0}, {10, 0}}), ideal_device(), settings);
  EXPECT_THAT(result.results[0].outcome.state_s, testing::ElementsAre(3, 7));
}

}  // namespace
}  // namespace poise::power::test

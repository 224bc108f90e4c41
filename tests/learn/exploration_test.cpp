#include "poise/learn/exploration.hpp"

#include "testing.hpp"

namespace poise {
namespace {

/// Epsilon before each of eight steps, in episodes of two.
std::vector<float> schedule(const ExplorationSettings& settings) {
  Exploration exploration(settings, 2);
  std::vector<float> epsilons;
  for (int step = 0; step < 8; ++step) {
    epsilons.push_back(exploration.epsilon());
    exploration.advance(step % 2 == 1);
  }
  return epsilons;
}

TEST(Exploration, WarmsUpThenFallsInALine) {
  EXPECT_THAT(schedule({.start = 0.5F, .end = 0, .steps = 4, .warmup_steps = 2}),
              testing::ElementsAre(1, 1, 0.5, 0.375, 0.25, 0.125, 0, 0));
}

TEST(Exploration, CanCountEpisodesAsTheStudyDoes) {
  EXPECT_THAT(
      schedule({.end = 0.5F, .warmup_episodes = 1, .decay = 0.5F, .decay_after_episodes = 2}),
      testing::ElementsAre(1, 1, 0.5, 0.5, 0.5, 0.25, 0.125, 0.0625));
}

TEST(Exploration, PicksEachActionEquallyWithChanceEpsilon) {
  Exploration exploration({.end = 0.3F}, 3);
  std::array<int, 4> counts{};
  for (int i = 0; i < 50'000; ++i) ++counts.at(exploration.choose() + 1);
  for (int action = 0; action < 3; ++action) EXPECT_NEAR(counts[action + 1], 5000, 250);
}

TEST(Exploration, HoldsRandomActionsUpToTheLimit) {
  Exploration exploration({.end = 0.01F, .hold = 6}, 1000);
  int longest = 0;
  for (int i = 0, run = 0, last = Exploration::kGreedy; i < 20'000; ++i) {
    const int action = exploration.choose();
    run = action == last ? run + 1 : 1;
    if (action != Exploration::kGreedy) longest = std::max(longest, run);
    last = action;
  }
  EXPECT_EQ(longest, 6);
}

}  // namespace
}  // namespace poise

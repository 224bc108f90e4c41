#include "poise/learn/tabular.hpp"

#include <cmath>

#include "learning.hpp"

namespace poise {
namespace {

/// Observations 0, 1, 2 and 3 each have a bucket of their own.
constexpr std::array kFourPlaces = {Range(-0.5F, 3.5F)};
constexpr std::array kPlaces = {0.0F, 1.0F, 2.0F, 3.0F};

struct Walker {
  explicit Walker(TabularSettings settings) : learner(Task{kFourPlaces, 2}, plain(settings)) {
    learner->reset(0);
  }

  static TabularSettings plain(TabularSettings settings) {
    settings.value = {0.5F, false};
    settings.shape = {1, {4}};
    return settings;
  }

  float value(int place, int action) {
    QTable::Tiles tiles{};
    learner->policy().locate(&kPlaces[place], tiles);
    return learner->policy().value(tiles, action);
  }

  test::Owned<Tabular> learner;
};

TEST(Tabular, ATimeLimitBootstrapsAndAFallDoesNot) {
  for (const bool sarsa : {false, true}) {
    Walker walker({.sarsa = sarsa, .rate = 1, .initial = 8});
    walker.learner->learn({&kPlaces[0], 0, 1, &kPlaces[2], false, true});
    walker.learner->learn({&kPlaces[1], 0, 1, &kPlaces[2], true, false});
    EXPECT_EQ(walker.value(0, 0), 1 + 0.5 * 8);
    EXPECT_EQ(walker.value(1, 0), 1);
  }
}

TEST(Tabular, QLearningValuesTheBestPolicyAndSarsaItsOwn) {
  for (const bool sarsa : {false, true}) {
    // Place 0 leads to place 1, where action 1 ends with a reward of 4 and action 0 with none.
    Walker walker({.explore = {.end = 0.5F}, .sarsa = sarsa, .rate = 0.005F});
    for (int episode = 0; episode < 20'000; ++episode) {
      walker.learner->learn({&kPlaces[0], walker.learner->act(&kPlaces[0]), 0, &kPlaces[1]});
      const int action = walker.learner->act(&kPlaces[1]);
      walker.learner->learn({&kPlaces[1], action, action == 1 ? 4.0F : 0, &kPlaces[2], true});
    }
    EXPECT_NEAR(walker.value(0, 0), sarsa ? 0.5 * 3 : 0.5 * 4, 0.12);
  }
}

TEST(Tabular, TracesPassAnErrorBackWithinTheEpisodeOnly) {
  Walker walker({.rate = 1, .trace_decay = 0.8F});
  walker.learner->learn({&kPlaces[3], 1, 0, &kPlaces[0], true});
  walker.learner->learn({&kPlaces[0], 1, 0, &kPlaces[1]});
  walker.learner->learn({&kPlaces[1], 0, 0, &kPlaces[2]});
  walker.learner->learn({&kPlaces[2], 1, 10, &kPlaces[3], true});
  EXPECT_FLOAT_EQ(walker.value(2, 1), 10);
  EXPECT_FLOAT_EQ(walker.value(1, 0), 4);
  EXPECT_FLOAT_EQ(walker.value(0, 1), 1.6F);
  EXPECT_EQ(walker.value(3, 1), 0);
}

TEST(QTable, LocatesAsShiftedGridsDo) {
  constexpr int kActions = 3;
  const std::vector ranges(6, Range(-2, 2));
  Random random = Random::from(1);
  for (const int tilings : {1, 2, 4, 16, 64}) {
    const TableShape shape{tilings, {2, 1, 4, 2, 1, 2}};
    test::Owned<QTable> table(Task{ranges, kActions}, shape);
    table->reset({});
    for (int trial = 0; trial < 100; ++trial) {
      std::array<float, 6> observation{};
      for (float& value : observation) value = std::round(random.uniform(-2500, 2500)) / 1024;
      QTable::Tiles tiles{};
      table->locate(observation.data(), tiles);
      for (int t = 0; t < tilings; ++t) {
        int cell = 0;
        for (int i = 0; i < 6; ++i) {
          const double place =
              std::clamp((observation[i] + 2.0) / 4, 0.0, 0.99999) * shape.buckets[i];
          const double shift = static_cast<double>(t * (2 * i + 1) % tilings) / tilings;
          cell =
              cell * (shape.buckets[i] + (tilings > 1 ? 1 : 0)) + static_cast<int>(place + shift);
        }
        ASSERT_EQ(tiles[t], static_cast<unsigned>((cell * tilings + t) * kActions));
      }
      const auto action = static_cast<int>(random.below(kActions));
      const float before = table->value(tiles, action);
      table->add(tiles, action, 1000);
      ASSERT_NEAR(table->value(tiles, action), before + 1000, 1e-2);
      ASSERT_EQ(table->act(observation.data()), action);
      table->add(tiles, action, -1000);
    }
  }
}

TEST(QTable, ReadingsThatAreNotFiniteCountAsAnEdge) {
  test::Owned<QTable> table(Task{kFourPlaces, 2}, TableShape{1, {4}});
  table->reset({});
  for (const auto& [reading, entry] : {std::pair{NAN, 0U}, {-INFINITY, 0U}, {INFINITY, 6U}}) {
    QTable::Tiles tiles{};
    table->locate(&reading, tiles);
    EXPECT_EQ(tiles[0], entry);
  }
}

}  // namespace
}  // namespace poise

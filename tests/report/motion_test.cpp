#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "report/motion/player.hpp"
#include "report/motion/screen.hpp"
#include "report/motion/terminal.hpp"
#include "train/evaluate.hpp"
#include "train/resolve.hpp"

namespace poise::report {
namespace {

Config config_for(std::string_view env) { return resolve({{"env", env}}); }

int by_sign(const float* inputs) { return inputs[1] > 0 ? 1 : 0; }

TEST(Player, PlaysTheEpisodesOfEvaluationAtAnyFrameRate) {
  for (const std::string_view env : kEnvNames) {
    const Config config = config_for(env);
    const Actor actor = [](const float* inputs, int /*count*/, int* action) {
      *action = by_sign(inputs);
    };
    for (const double frame_s : {0.007, 0.5}) {
      Player player(config, by_sign);
      Score expected;
      for (int episode = 0; episode < 3; ++episode) {
        expected += play(config, actor, {0, Stream::kEvaluation, episode, 1});
        while (player.ending().empty()) player.advance(frame_s);
        player.next_episode();
      }
      EXPECT_EQ(player.score().steps, expected.steps) << env;
      EXPECT_EQ(player.score().returns, expected.returns) << env;
    }
  }
}

TEST(Player, MovesTheAcrobotSmoothlyThroughWholeTurns) {
  Player player(config_for("Acrobot-v1"), [](const float* seen) { return seen[5] > 0 ? 2 : 0; });
  const Film film = record(player, {0.01, 100, 0});
  int wraps = 0;
  for (std::size_t i = 1; i < film.frames.size(); ++i) {
    const std::vector<double>& now = film.frames[i].readings;
    const double turned = now[2] - film.frames[i - 1].readings[2];
    wraps += std::abs(turned) > 180 ? 1 : 0;
    ASSERT_NEAR(std::remainder(turned, 360), 0.01 * now[3], 1.5);
  }
  EXPECT_GT(wraps, 0);
}

TEST(Player, AShoveToTheRightRaisesTheFirstRate) {
  for (const std::string_view env : kEnvNames) {
    Player player(config_for(env), by_sign);
    const Frame before = player.frame();
    player.shove(1);
    EXPECT_GT(player.frame().readings[1], before.readings[1]) << env;
    EXPECT_EQ(player.frame().readings[0], before.readings[0]) << env;
    EXPECT_EQ(before.poses.size(), player.scene().parts.size()) << env;
  }
}

TEST(Keys, ArriveWholeHoweverTheirBytesAreSplit) {
  const std::string typed = "a\x1b[C\x1bOD\x1b[1;5B\x1b[15~\x1bq";
  for (std::size_t cut = 0; cut <= typed.size(); ++cut) {
    std::string bytes = typed.substr(0, cut);
    std::vector<int> keys = take_keys(bytes);
    for (const int key : take_keys(bytes += typed.substr(cut))) keys.push_back(key);
    EXPECT_THAT(keys, testing::ElementsAre('a', kRightKey, kLeftKey, kDownKey, 'q'));
  }
}

TEST(Screen, SendsOnlyWhatChanged) {
  Screen shown(20, 3, {.colour = false});
  shown.write(0, 1, "angle 10 °");
  Screen next = shown;
  EXPECT_EQ(next.changes_from(shown), "");
  next.write(7, 1, "5");
  EXPECT_EQ(next.changes_from(shown), "\x1b[2;8H5");
}

}  // namespace
}  // namespace poise::report

#include "train/validation.hpp"

#include <set>

#include "testing.hpp"
#include "train/resolve.hpp"

namespace poise {
namespace {

const std::atomic<bool> kNeverStop = false;

void always_push_left(const float* /*inputs*/, int count, int* actions) {
  std::fill_n(actions, count, 0);
}

/// A linear controller that holds CartPole up.
void balance(const float* inputs, int count, int* actions) {
  for (int i = 0; i < count; ++i, inputs += 4) {
    actions[i] = 0.1F * inputs[0] + 0.3F * inputs[1] + 3 * inputs[2] + inputs[3] > 0 ? 1 : 0;
  }
}

TEST(Validation, PassesOnlyAfterEveryEpisodeAndDropsAPoorPolicyEarly) {
  Config config = resolve({{"env", "CartPole-v1"}, {"train.validation_episodes", 77}});
  const auto with = [&](const Actor& actor) { return std::bind_front(play, config, actor); };
  const Validation good = *validate(config, with(balance), nullptr, 0, kNeverStop);
  EXPECT_TRUE(good.passed);
  EXPECT_EQ(good.score.steps, 77 * 500);

  const Validation poor = *validate(config, with(always_push_left), &good, 0, kNeverStop);
  EXPECT_FALSE(poor.passed);
  EXPECT_EQ(poor.score.episodes, 4);

  config.train.target_return = 501;
  EXPECT_FALSE(validate(config, with(balance), nullptr, 0, kNeverStop)->passed);
}

TEST(Validation, WithNoTargetALuckyStartDoesNotKeepALaterPolicyOut) {
  const Config config = resolve({{"env", "external"}, {"train.validation_episodes", 1000}});
  // Wins and losses by turns, after `lucky` wins among the first episodes.
  const auto coin = [](int lucky, double bonus) {
    return [=](const EpisodeSet& set) {
      Score score;
      for (std::int64_t i = set.first; i < set.first + set.count; ++i) {
        score += Score::of_episode(bonus + (i < lucky || i % 2 == 0 ? 1 : -1), 1, false);
      }
      return score;
    };
  };
  const Validation lucky = *validate(config, coin(12, 0), nullptr, 0, kNeverStop);
  EXPECT_EQ(lucky.score.episodes, 1000);
  EXPECT_TRUE(validate(config, coin(0, 0), &lucky, 0, kNeverStop)->beats(lucky, false));

  const Validation poor = *validate(config, coin(0, -0.5), &lucky, 0, kNeverStop);
  EXPECT_FALSE(poor.beats(lucky, false));
  EXPECT_LE(poor.score.episodes, 32);
  EXPECT_EQ(validate(config, coin(1000, 0), &lucky, 0, kNeverStop)->score.episodes, 16);
}

TEST(Validation, SharesNoStartWithEvaluationOrTraining) {
  const Config config = resolve({{"env", "CartPole-v1"}, {"episode.time_limit", 1}});
  std::set<std::pair<float, float>> starts;
  const Actor note_starts = [&](const float* inputs, int count, int* actions) {
    for (int i = 0; i < count; ++i) starts.emplace(inputs[4 * i], inputs[4 * i + 1]);
    always_push_left(inputs, count, actions);
  };
  for (const Stream stream : {Stream::kTraining, Stream::kValidation, Stream::kEvaluation}) {
    play(config, note_starts, {0, stream, 0, 1000});
  }
  EXPECT_EQ(starts.size(), 3000U);
}

}  // namespace
}  // namespace poise

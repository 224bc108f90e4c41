#include "poise/env/episode.hpp"

#include "poise/env/cart_pole.hpp"
#include "poise/env/mountain_car.hpp"
#include "testing.hpp"

namespace poise {
namespace {

template <class Env>
Transition push_until_the_end(Episode<Env>& episode, int time_limit) {
  episode.start({}, Random::from(1));
  Transition last{};
  while (!last.ends_episode()) last = episode.step({}, {time_limit}, 1);
  return last;
}

TEST(Episode, AFallAndATimeLimitAreToldApart) {
  Episode<CartPole> episode;
  const Transition fall = push_until_the_end(episode, 500);
  EXPECT_TRUE(fall.terminated && !fall.truncated && !episode.succeeded(fall));

  const int steps_to_fall = episode.steps();
  const Transition both = push_until_the_end(episode, steps_to_fall);
  EXPECT_TRUE(both.terminated && !both.truncated);

  const Transition cut = push_until_the_end(episode, steps_to_fall - 1);
  EXPECT_TRUE(!cut.terminated && cut.truncated && episode.succeeded(cut));
  EXPECT_EQ(episode.total_reward(), steps_to_fall - 1);
}

TEST(Episode, RunningOutOfTimeFailsATaskThatMustFinish) {
  Episode<MountainCar> episode;
  EXPECT_FALSE(episode.succeeded(push_until_the_end(episode, 200)));
}

TEST(Episode, PastActionsFollowTheObservationNewestFirst) {
  Episode<MountainCar> episode;
  episode.start({}, Random::from(1));
  episode.step({}, {200, 3}, 0);
  const Transition step = episode.step({}, {200, 3}, 2);
  EXPECT_THAT(std::vector(step.observation + 2, step.observation + 5),
              testing::ElementsAre(-1, 0, 0));
  EXPECT_THAT(std::vector(step.next_observation + 2, step.next_observation + 5),
              testing::ElementsAre(1, -1, 0));
}

}  // namespace
}  // namespace poise

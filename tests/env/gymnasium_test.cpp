#include "learning.hpp"
#include "poise/env/acrobot.hpp"
#include "poise/env/cart_pole.hpp"
#include "poise/env/mountain_car.hpp"

namespace poise {
namespace {

template <class Env>
void expect_gymnasiums_steps(const char* name, float tolerance) {
  const Json recorded = test::reference("gymnasium.json")[name];
  EXPECT_EQ(Env::time_limit(), recorded["time_limit"]);
  int endings = 0;
  for (const Json& step : recorded["steps"]) {
    typename Env::State state{step[0]};
    std::array<float, Env::kObservations.size()> observation{};
    Random random;
    const Outcome outcome = Env::step(state, step[1], random, observation.data());
    EXPECT_THAT(observation, testing::Pointwise(testing::FloatNear(tolerance),
                                                step[2].get<std::vector<float>>()))
        << step.dump();
    EXPECT_EQ(outcome.reward, step[3].get<float>());
    EXPECT_EQ(outcome.terminated, step[4].get<bool>());
    endings += outcome.terminated ? 1 : 0;
  }
  EXPECT_GT(endings, 0);
}

TEST(Gymnasium, CartPoleMatches) { expect_gymnasiums_steps<CartPole>("CartPole-v1", 1e-6F); }
TEST(Gymnasium, MountainCarMatches) {
  expect_gymnasiums_steps<MountainCar>("MountainCar-v0", 2e-7F);
}
TEST(Gymnasium, AcrobotMatches) { expect_gymnasiums_steps<Acrobot>("Acrobot-v1", 3e-5F); }

}  // namespace
}  // namespace poise

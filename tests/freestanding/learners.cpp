// Instantiates every environment and learner, for the bare-metal link of `make freestanding`.
#include "poise/env/acrobot.hpp"
#include "poise/env/cart_pole.hpp"
#include "poise/env/episode.hpp"
#include "poise/env/mountain_car.hpp"
#include "poise/env/rig.hpp"
#include "poise/learn/dqn.hpp"
#include "poise/learn/tabular.hpp"

namespace poise {

struct CountState {
  std::size_t elements = 0;

  template <class T>
  void operator()(const StateName& /*name*/, const Strided<T>& view) {
    elements += view.rows * view.columns;
  }
};

template <class Learner, class Settings, class Environment>
std::size_t learn_one_step(Arena& arena, const Settings& settings, const Environment& environment) {
  const auto ranges = environment.observation_ranges();
  Learner learner(arena, {ranges, environment.actions(), environment.reward_range()}, settings);
  learner.reset(0);
  Episode<Environment> episode;
  episode.start(environment, {});
  learner.learn(episode.step(environment, {}, learner.act(episode.observation())));
  CountState count;
  learner.visit_state(count);
  episode.visit_state(count, {});
  learner.restored();
  return count.elements + learner.best_action(episode.observation());
}

template std::size_t learn_one_step<Dqn<>>(Arena&, const DqnSettings&, const Rig&);
template std::size_t learn_one_step<Dqn<>>(Arena&, const DqnSettings&, const CartPole&);
template std::size_t learn_one_step<Tabular>(Arena&, const TabularSettings&, const MountainCar&);
template std::size_t learn_one_step<Tabular>(Arena&, const TabularSettings&, const Acrobot&);

}  // namespace poise

#include "train/environment.hpp"

namespace poise {

Environment make_environment(const Config& config) {
  if (config.env == EnvId::kCartPole) return CartPole{};
  if (config.env == EnvId::kMountainCar) return MountainCar{};
  if (config.env == EnvId::kAcrobot) return Acrobot{};
  RigSettings settings = config.rig;
  settings.model = config.env == EnvId::kRig ? RigModel::kMechanics : RigModel::kStudy;
  return Rig(settings);
}

Config with_training_starts(const Config& config) {
  Config widened = config;
  widened.rig = Rig(config.rig).with_wider_starts(config.train.start_spread).settings();
  return widened;
}

Environment make_training_environment(const Config& config) {
  return make_environment(with_training_starts(config));
}

EnvironmentFacts facts_of(const Environment& environment) {
  return std::visit(
      []<class Env>(const Env& env) {
        const auto ranges = env.observation_ranges();
        EnvironmentFacts facts{{Env::kObservations.begin(), Env::kObservations.end()},
                               {ranges.begin(), ranges.end()},
                               Env::kAction,
                               {},
                               env.reward_range(),
                               env.period_s(),
                               env.time_limit(),
                               Env::kGoal};
        for (int action = 0; action < env.actions(); ++action) {
          facts.action_values.push_back(env.action_value(action));
        }
        return facts;
      },
      environment);
}

OwnedTask::OwnedTask(const Config& config) : ranges_(config.ranges) {
  ranges_.resize(ranges_.size() + config.episode.past_actions, Range::around_zero(1));
  const EnvironmentFacts facts = facts_of(make_environment(config));
  task_ = {ranges_, static_cast<int>(facts.action_values.size()), facts.reward};
}

}  // namespace poise

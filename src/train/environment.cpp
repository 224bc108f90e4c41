#include "train/environment.hpp"

#include <sstream>

#include "support/error.hpp"

namespace poise {

void throw_missing_environment(const Config& config) {
  throw InputError(
      "{} is external, so this needs it: give a Gymnasium environment in Python, as "
      "poise.load(RUN, env), or a shared library as ENV or --env",
      config.env_name());
}

Environment make_environment(const Config& config) {
  if (config.env == EnvId::kExternal) throw_missing_environment(config);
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

EpisodeSettings training_episode(const Config& config) {
  EpisodeSettings episode = config.episode;
  if (config.train.episode_steps > 0) {
    episode.time_limit = std::min(episode.time_limit, config.train.episode_steps);
  }
  return episode;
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

EnvironmentFacts facts_of(const Config& config) {
  if (config.env != EnvId::kExternal) return facts_of(make_environment(config));
  constexpr int kTimeLimit = 1000;
  const ExternalSettings& task = config.described;
  const float unit = task.reward_unit > 0 ? task.reward_unit : 1;
  EnvironmentFacts facts{{},
                         std::vector(task.observations, Range::around_zero(1)),
                         "action",
                         {},
                         {task.reward.low / unit, task.reward.high / unit},
                         task.period_s,
                         kTimeLimit,
                         task.success == Success::kSurvive ? Goal::kLastToTheLimit : Goal::kFinish};
  std::istringstream names(task.observation_names);
  for (int i = 0; i < task.observations; ++i) {
    std::string& name = facts.observations.emplace_back();
    if (!(names >> name)) name = task.states > 0 ? "state" : "x";
    if (!names && task.observations > 1) name += std::to_string(task.first_state + i);
  }
  if (task.states > 0 && task.observations == 1) {
    const float edge = static_cast<float>(task.first_state) - 0.5F;
    facts.ranges = {{edge, edge + static_cast<float>(task.states)}};
  }
  for (int action = 0; action < task.actions; ++action) {
    facts.action_values.push_back(static_cast<float>(task.first_action + action));
  }
  return facts;
}

OwnedTask::OwnedTask(const Config& config) : ranges_(config.ranges) {
  ranges_.resize(ranges_.size() + config.episode.past_actions, Range::around_zero(1));
  const EnvironmentFacts facts = facts_of(config);
  task_ = {ranges_, static_cast<int>(facts.action_values.size()), facts.reward};
}

}  // namespace poise

#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "poise/env/acrobot.hpp"
#include "poise/env/cart_pole.hpp"
#include "poise/env/mountain_car.hpp"
#include "poise/env/rig.hpp"
#include "train/config.hpp"

namespace poise {

using Environment = std::variant<Rig, CartPole, MountainCar, Acrobot>;

/// The InputError for work that must play an external environment, and was not given it.
[[noreturn]] void throw_missing_environment(const Config& config);

/// The simulated task as it is validated and evaluated. Throws InputError for an external one.
Environment make_environment(const Config& config);

/// The same, with starts widened by train.start_spread.
Environment make_training_environment(const Config& config);
Config with_training_starts(const Config& config);

/// Config::episode, cut to train.episode_steps.
EpisodeSettings training_episode(const Config& config);

struct EnvironmentFacts {
  std::vector<std::string> observations;
  std::vector<Range> ranges;
  std::string_view action;
  std::vector<float> action_values;
  Range reward;
  /// 0 if it is unknown.
  float period_s;
  int time_limit;
  Goal goal;
};

EnvironmentFacts facts_of(const Environment& environment);
/// Of any task, an external one too.
EnvironmentFacts facts_of(const Config& config);

/// A Task, with the ranges that it refers to.
class OwnedTask {
 public:
  explicit OwnedTask(const Config& config);
  OwnedTask(const OwnedTask&) = delete;
  OwnedTask& operator=(const OwnedTask&) = delete;

  const Task& operator*() const { return task_; }

 private:
  std::vector<Range> ranges_;
  Task task_;
};

}  // namespace poise

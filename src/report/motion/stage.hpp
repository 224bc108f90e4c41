#pragma once

#include <array>
#include <functional>
#include <vector>

#include "report/motion/scene.hpp"
#include "train/environment.hpp"

namespace poise::report {

/// A coordinate and its rate, then another with its rate. A shove changes the first rate.
using Coordinates = std::array<double, 4>;

/// How one episode of an environment is shown.
struct Stage {
  Scene scene;
  /// Where each of the coordinates is in the environment's `motion`.
  std::vector<int> order;
  /// What each is multiplied by for its gauge.
  Coordinates gauge_scales{1, 1, 1, 1};
  /// One step, in the rates' unit of time.
  double step_time = 1;
  /// Both coordinates are angles that wrap around.
  bool wraps = false;
  double shove = 0;
  /// How far a cart may go.
  double track_end = 0;
  /// `push` is the action and `shove` a recent shove, each from -1 to 1.
  std::function<std::vector<Pose>(const Coordinates&, double push, double shove)> poses;
};

Stage stage_for(const Config& config, const Rig& rig, const Rig::State& state);
Stage stage_for(const Config& config, const CartPole& env, const CartPole::State& state);
Stage stage_for(const Config& config, const MountainCar& env, const MountainCar::State& state);
Stage stage_for(const Config& config, const Acrobot& env, const Acrobot::State& state);

}  // namespace poise::report

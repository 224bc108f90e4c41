#pragma once

#include <functional>
#include <vector>

#include "poise/env/rig_body.hpp"
#include "train/policy_file.hpp"

namespace poise::drive {

/// Gives each period's command, from -1 to 1, for one spell of balancing.
struct Controller {
  std::function<float(const Motion&)> command;
  /// Of the velocity estimates that it expects.
  float velocity_smoothing = 0;
};

/// Throws InputError, which calls it `name`, unless a policy or learner with these settings is
/// meant for a rig like `model`.
void check_suits_rig(const Config& config, const RigSettings& model, std::string_view name);

Controller policy_controller(const PolicyFile& policy, const RigSettings& model);

/// The command is minus the sum of these times the angle, its estimated velocity, the position,
/// its estimated velocity, and the latest commands, newest first.
std::vector<float> lqr_gains(const RigSettings& model);

/// With `shake`, it shuttles the cart and adds random pushes, so that a log shows the mechanics.
Controller lqr_controller(const RigSettings& model, bool shake);

}  // namespace poise::drive

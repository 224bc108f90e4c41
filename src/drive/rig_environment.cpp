#include "drive/rig_environment.hpp"

#include <cmath>

namespace poise::drive {

void RigEnvironment::attach(LiveRig& rig, const RigSettings& task) {
  rig_ = &rig;
  rules_ = Rig({.angle_limit_rad = rig.model().angle_limit_rad,
                .force_n = task.force_n,
                .force_levels = task.force_levels,
                .chatter_penalty = task.chatter_penalty});
}

void RigEnvironment::reset(std::uint64_t /*seed*/, Stream purpose, float* observation) {
  rig_->get_ready(person_);
  purpose_ = purpose;
  state_ = {};
  observe_exactly(rig_->motion(), observation);
}

ExternalStep RigEnvironment::step(int action, float* observation) {
  const LiveRig::Status status =
      rig_->balance(rules_.action_value(action) / rig_->model().force_n.middle());
  ++(purpose_ == Stream::kTraining ? learning_steps_ : validation_steps_);
  rules_.begin_step(state_, action);
  state_.motion = rig_->motion();
  // Where the motor is cut, the episode has reached its end stop.
  state_.track_end = status == LiveRig::Status::kNearEnd ? 0 : HUGE_VALF;
  Random unused;
  const Outcome outcome = rules_.finish_step(state_, unused, observation);
  return {outcome.reward, outcome.terminated};
}

Json RigEnvironment::times() const {
  const double period_s = rig_->model().period_s;
  return {{"seconds", rig_->loop().seconds()},
          {"learning_s", static_cast<double>(learning_steps_) * period_s},
          {"validation_s", static_cast<double>(validation_steps_) * period_s},
          {"timing", rig_->loop().timing()}};
}

}  // namespace poise::drive

#include "drive/live_rig.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/error.hpp"

namespace poise::drive {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

/// The share of half the track within which an episode starts.
constexpr float kMiddle = 0.25F;

}  // namespace

RigSettings typical(RigSettings model) {
  for (Range* range : {&model.cart_mass_kg, &model.rod_mass_kg, &model.rod_length_m,
                       &model.weight_mass_kg, &model.weight_position, &model.track_length_m,
                       &model.gravity_m_s2, &model.force_n, &model.delay_s, &model.cart_friction_n,
                       &model.cart_damping_n_s_m, &model.pivot_damping_n_m_s}) {
    *range = range->middle();
  }
  return model;
}

RigBody typical_body(const RigSettings& model, float step_s) {
  RigSettings settings = typical(model);
  settings.period_s = step_s;
  Random unused;
  return RigBody::draw(settings, unused);
}

Pose read_pose(Loop& loop, const RigFile& rig, const Operator& person, Cue cue,
               std::string_view request) {
  constexpr double kSettleSeconds = 2;
  constexpr int kReadings = 50;
  person.ask(request);
  const double start = loop.seconds();
  Counts first = loop.read(cue);
  while (loop.seconds() < start + kSettleSeconds) first = loop.read(cue);

  Counts sum;
  Counts squares;
  for (int i = 0; i < kReadings; ++i) {
    const Counts counts = loop.read(cue);
    double angle = counts.angle - first.angle;
    if (rig.counts_per_turn > 0) angle = std::remainder(angle, rig.counts_per_turn);
    const double position = counts.position - first.position;
    sum = {sum.angle + angle / kReadings, sum.position + position / kReadings};
    squares = {squares.angle + angle * angle / kReadings,
               squares.position + position * position / kReadings};
  }
  const auto deviation = [](double mean, double square) {
    return std::sqrt(std::max(square - mean * mean, 0.0));
  };
  return {{first.angle + sum.angle, first.position + sum.position},
          {deviation(sum.angle, squares.angle), deviation(sum.position, squares.position)}};
}

Pose read_home(Loop& loop, const RigFile& rig, const Operator& person) {
  return read_pose(loop, rig, person, Cue::kHangAtLeftStop,
                   "Put the cart against the left stop, and let the pole come to rest.");
}

void check_still(const Pose& pose, const Calibration& calibration) {
  constexpr double kStillRad = 0.015;
  constexpr double kStillM = 0.003;
  const double angle = std::abs(pose.deviation.angle * calibration.angle.scale);
  const double position = std::abs(pose.deviation.position * calibration.position.scale);
  if (angle > kStillRad || position > kStillM) {
    throw InputError("the rig was moving, or a sensor is noisy: by {:.3f} rad and {:.1f} mm", angle,
                     1e3 * position);
  }
}

LiveRig::LiveRig(Loop& loop, const RigFile& rig, const RigSettings& model,
                 const Calibration& calibration)
    : loop_(loop), safety_(rig.safety), model_(model), calibration_(calibration) {
  if (safety_.end_margin_m > half_track() / 2) {
    throw InputError("safety.end_margin_m must be under a quarter of rig.track_length_m");
  }
}

Calibration LiveRig::homed(Calibration calibration, Loop& loop, const RigFile& rig,
                           const Operator& person) {
  const bool angle = loop.has(serial::kIncrementalAngle);
  const bool position = loop.has(serial::kIncrementalPosition);
  if (!angle && !position) return calibration;
  const Pose home = read_home(loop, rig, person);
  check_still(home, calibration);
  if (angle) calibration.angle.zero += static_cast<float>(home.mean.angle);
  if (position) calibration.position.zero += static_cast<float>(home.mean.position);
  return calibration;
}

void LiveRig::sense(Cue cue) {
  counts_ = loop_.read(cue);
  const auto in_units = [](double count, SensorCalibration sensor) {
    return (count - sensor.zero) * sensor.scale;
  };
  const double angle = std::remainder(in_units(counts_.angle, calibration_.angle), kTurn);
  // A pole that swings through the bottom has not jumped by a turn.
  angle_.position = static_cast<float>(angle - std::remainder(angle - angle_.position, kTurn));
  angle_.update(static_cast<float>(angle), model_.period_s, model_.velocity_smoothing);
  position_.update(static_cast<float>(in_units(counts_.position, calibration_.position)),
                   model_.period_s, model_.velocity_smoothing);
}

void LiveRig::fail(const std::string& cause) {
  loop_.stop_motor();
  throw Fault(cause);
}

void LiveRig::rest(Cue cue) {
  loop_.stop_motor();
  angle_watch_ = position_watch_ = {};
  sense(cue);
}

void LiveRig::push(float command, Cue cue) {
  if (!std::isfinite(command)) fail("the controller gave a command that is no number");
  const Motion before = motion();
  loop_.write(calibration_.motor.duty(std::clamp(command, -1.0F, 1.0F)));
  sense(cue);
  const double turned = std::remainder(angle_.position - before[0], kTurn);
  const float moved = position_.position - before[2];
  if (std::abs(turned) > safety_.max_spin_rad_s * model_.period_s) {
    fail(fmt::format("a reading was implausible: the angle jumped by {:.2f} rad", turned));
  }
  if (std::abs(moved) > safety_.max_speed_m_s * model_.period_s) {
    fail(fmt::format("a reading was implausible: the position jumped by {:.3f} m", moved));
  }
  check_on_track();
}

void LiveRig::check_on_track() {
  constexpr float kOvertravel = 1.1F;
  if (std::abs(position_.position) > kOvertravel * model_.track_length_m.high / 2) {
    fail(fmt::format("a reading was implausible: {:.3f} m is off the track", position_.position));
  }
}

void LiveRig::check_moves(StuckWatch& watch, double count, float command, std::string_view sensor) {
  // Friction may hold the cart against less.
  constexpr float kFirmPush = 0.3F;
  if (count != watch.count) {
    watch = {count};
  } else if (std::abs(command) >= kFirmPush) {
    watch.pushed_s += std::clamp(command, -1.0F, 1.0F) * model_.period_s;
  }
  if (std::abs(watch.pushed_s) > safety_.stuck_s) {
    fail(
        fmt::format("the {} stayed at one count while the motor pushed: the sensor is stuck, or "
                    "the motor has no power",
                    sensor));
  }
}

bool LiveRig::near_end() const {
  const float ahead_s = model_.period_s + model_.delay_s.high;
  const float coming = position_.position + position_.velocity * ahead_s;
  return std::max(std::abs(position_.position), std::abs(coming)) >
         half_track() - safety_.end_margin_m;
}

LiveRig::Status LiveRig::balance(float command) {
  push(command, Cue::kHandsOff);
  check_moves(angle_watch_, counts_.angle, command, "angle");
  check_moves(position_watch_, counts_.position, command, "position");
  const bool fell = std::abs(angle_.position) >= model_.angle_limit_rad;
  if (!fell && !near_end()) return Status::kBalancing;
  loop_.stop_motor();
  return near_end() ? Status::kNearEnd : Status::kFell;
}

/// A pole that swings through the top is never upright for this long.
void LiveRig::wait_for_upright() {
  constexpr float kHeldSeconds = 0.3F;
  constexpr float kStillRad = 0.02F;
  constexpr double kLongestWaitSeconds = 600;
  const double start = loop_.seconds();
  float held_s = 0;
  float held_at = 0;
  while (held_s < kHeldSeconds) {
    rest(Cue::kHoldUpright);
    const float angle = angle_.position;
    held_s += model_.period_s;
    if (std::abs(angle) > safety_.upright_rad || std::abs(angle - held_at) > kStillRad) {
      held_s = 0;
      held_at = angle;
    }
    if (loop_.seconds() > start + kLongestWaitSeconds) {
      fail(
          fmt::format("the pole was not held upright for ten minutes; it reads {:.2f} rad", angle));
    }
  }
}

/// Follows a speed that falls off towards the middle. False if the pole leaves upright first.
bool LiveRig::recentre() {
  constexpr float kApproachRate = 5;
  constexpr float kSlow = 0.1F;
  constexpr float kWrongWayM = 0.02F;
  constexpr float kGentleCommand = 0.6F;
  const float speed = safety_.recentre_speed_m_s;
  const double deadline = loop_.seconds() + 5 + 2 * half_track() / speed;
  // The speed settles as fast as the delay allows, and the integral overcomes friction.
  const float rate = std::min(0.4F / (model_.period_s + model_.delay_s.high), 10.0F);
  const float gain = rate * typical_body(model_, model_.period_s).mass / model_.force_n.middle();
  const float farthest = std::max(std::abs(position_.position), kMiddle * half_track()) +
                         std::max(kWrongWayM, std::abs(position_.velocity) / rate);
  float integral = 0;
  while (std::abs(position_.position) > kMiddle * half_track() ||
         std::abs(position_.velocity) > kSlow) {
    const float shortfall =
        std::clamp(-kApproachRate * position_.position, -speed, speed) - position_.velocity;
    integral = std::clamp(integral + gain * shortfall * model_.period_s * rate / 5, -kGentleCommand,
                          kGentleCommand);
    const float command = std::clamp(gain * shortfall + integral, -kGentleCommand, kGentleCommand);
    push(command, Cue::kHoldUpright);
    check_moves(position_watch_, counts_.position, command, "position");
    if (std::abs(angle_.position) > model_.angle_limit_rad) return false;
    if (std::abs(position_.position) > farthest) {
      fail("the cart moved away from the middle; if no hand moved it, calibrate the motor again");
    }
    if (loop_.seconds() > deadline) fail("the cart did not reach the middle; is it blocked?");
  }
  return std::abs(angle_.position) <= safety_.upright_rad;
}

void LiveRig::get_ready(const Operator& person) {
  person.tell("Hold the pole upright between two fingertips, and follow the cart to the middle.");
  do {
    wait_for_upright();
    check_on_track();
  } while (!recentre());
  person.tell("Let go.");
}

}  // namespace poise::drive

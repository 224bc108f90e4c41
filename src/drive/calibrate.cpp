#include "drive/calibrate.hpp"

#include <Eigen/Core>
#include <Eigen/LU>

#include <algorithm>
#include <cmath>

#include "drive/drive_log.hpp"
#include "support/error.hpp"

namespace poise::drive {
namespace {

/// How far a sensor's count went between two poses, which must be well clear of its noise.
double span_between(double from, double to, double noise, std::string_view sensor) {
  constexpr double kFewestCounts = 16;
  if (std::abs(to - from) < std::max(kFewestCounts, 10 * noise)) {
    throw InputError("the {} sensor went only from {:.0f} to {:.0f}; check its wiring", sensor,
                     from, to);
  }
  return to - from;
}

/// Gravity gives the zero exactly, so the lean need only show the polarity.
SensorCalibration turning_sensor(double hanging, double leaning, double per_turn, float lean_rad) {
  const double upright = hanging + per_turn / 2;
  const double lean = std::remainder(leaning - upright, per_turn) / per_turn * 2 * math::kPi;
  if (std::abs(std::abs(lean) - lean_rad) > 0.75 * lean_rad) {
    throw InputError(
        "the lean read as {:.0f} degrees; check the angle sensor, angle.counts_per_turn, and that "
        "the pole hung straight down",
        std::abs(lean) * 180 / math::kPi);
  }
  return {static_cast<float>(upright),
          static_cast<float>(std::copysign(2 * math::kPi / per_turn, lean))};
}

struct Sensors {
  Calibration calibration;
  Counts home;
};

Sensors calibrate_sensors(Loop& loop, const RigFile& rig, const RigSettings& model,
                          const Operator& person, float lean_rad) {
  const bool turns = rig.counts_per_turn > 0;
  if (!turns && loop.has(serial::kIncrementalAngle)) {
    throw InputError("{} needs angle.counts_per_turn, since the angle comes from an encoder",
                     rig.path.string());
  }
  const auto lean = [&](Cue cue, std::string_view side) {
    return read_pose(loop, rig, person, cue,
                     fmt::format("Hold the pole {:.0f} degrees to the {} of upright.",
                                 lean_rad * 180 / math::kPi, side));
  };
  Calibration calibration;
  Pose left = read_home(loop, rig, person);
  Pose right = read_pose(loop, rig, person, Cue::kHangAtRightStop,
                         "Put the cart against the right stop, and let the pole come to rest.");
  const double travel =
      span_between(left.mean.position, right.mean.position, left.deviation.position, "position");
  calibration.position = {static_cast<float>(left.mean.position + travel / 2),
                          static_cast<float>(model.track_length_m.middle() / travel)};

  const Pose leaning = lean(Cue::kLeanRight, "right");
  if (turns) {
    calibration.angle =
        turning_sensor(left.mean.angle, leaning.mean.angle, rig.counts_per_turn, lean_rad);
  } else {
    const Pose other = lean(Cue::kLeanLeft, "left");
    const double swing =
        span_between(other.mean.angle, leaning.mean.angle, other.deviation.angle, "angle");
    calibration.angle = {static_cast<float>(other.mean.angle + swing / 2),
                         static_cast<float>(2 * lean_rad / swing)};
    check_still(other, calibration);
    check_still(leaning, calibration);
    // A potentiometer may be in its dead zone there.
    left.deviation.angle = 0;
  }
  right.deviation.angle = 0;
  check_still(left, calibration);
  check_still(right, calibration);
  return {calibration, left.mean};
}

/// Raises the duty until the cart moves. Its sign is that of the duties that push right.
float breakaway_duty(LiveRig& live, const RigFile& rig, const RigSettings& model) {
  constexpr float kRampSeconds = 6;
  const float start = live.motion()[2];
  const float step = rig.motor.max_duty * model.period_s / kRampSeconds;
  for (int i = 1; step * static_cast<float>(i) <= rig.motor.max_duty; ++i) {
    const float duty = step * static_cast<float>(i);
    live.push(duty, Cue::kHandsOff);
    const float moved = live.motion()[2] - start;
    if (std::abs(moved) > model.track_length_m.low / 200) {
      live.rest(Cue::kHandsOff);
      return std::copysign(duty, moved);
    }
  }
  throw InputError("the cart did not move; check the motor's power, its wiring and motor.max_duty");
}

/// Shuttles the cart about the middle with pushes of many sizes, which grow while it stays slow.
Stretch shuttle(LiveRig& live, const RigSettings& model, float least, float most) {
  constexpr float kSeconds = 10;
  constexpr float kPushSeconds = 0.08F;
  const float track = model.track_length_m.low;
  Stretch rows;
  Random random;
  float strongest = least;
  float size = 0;
  float target = track / 10;
  while (static_cast<float>(rows.size()) * model.period_s < kSeconds) {
    const auto [angle, spin, position, velocity] = live.motion();
    if (live.near_end()) {
      throw Fault("the cart ran towards an end stop; does the motor reverse?");
    }
    const float heading = position + velocity * 0.2F;
    if (heading / target > 1) target = -target;
    if (random.uniform() < model.period_s / kPushSeconds) {
      size = random.uniform() < 0.2F ? 0 : random.uniform(least, strongest);
    }
    const float growth = std::abs(velocity) < 0.8F * track ? 0.7F : -3;
    strongest = std::clamp(strongest * (1 + growth * model.period_s), least, most);
    const bool far = std::abs(heading) > track / 5;
    rows.push_back({angle, position, std::copysign(far ? strongest : size, target - heading)});
    live.push(rows.back().command, Cue::kHandsOff);
  }
  live.rest(Cue::kHandsOff);
  return rows;
}

struct MotorFit {
  double acceleration_per_duty = 0;
  double dead_duty = 0;
  /// The share of the cart's acceleration that it leaves unexplained.
  double error = HUGE_VAL;
};

/// The motor and friction alone accelerate the centre of mass, whether the pole swings or lies on
/// a stop. That is linear in what is sought, and a second difference averages it over a triangle.
MotorFit fit_motor(const Stretch& rows, double period_s, int delay_quarters) {
  constexpr double kSlidingSpeed = 0.01;
  const int reach = std::max(static_cast<int>(std::lround(0.06 / period_s)), 1);
  Eigen::MatrixXd normal = Eigen::MatrixXd::Zero(6, 6);
  for (int at = reach + delay_quarters / 4 + 1; at + reach < std::ssize(rows); ++at) {
    Eigen::VectorXd terms = Eigen::VectorXd::Zero(6);
    for (int quarter = -4 * reach; quarter < 4 * reach; ++quarter) {
      const double weight = (reach - std::abs(quarter + 0.5) / 4) / 4 * period_s * period_s;
      const int now = (4 * at + quarter) / 4;
      const double duty = rows[(4 * at + quarter - delay_quarters) / 4].command;
      const double velocity = (rows[now + 1].position - rows[now].position) / period_s;
      terms[0] += weight * duty;
      terms[1] -= weight * (duty == 0 ? 0 : std::copysign(1, duty));
      terms[2] -= weight * std::clamp(velocity / kSlidingSpeed, -1.0, 1.0);
      terms[3] -= weight * velocity;
    }
    for (const int side : {-1, 0, 1}) {
      const LogRow& row = rows[at + side * reach];
      terms[4] -= (side == 0 ? -2 : 1) * double{std::sin(row.angle)};
      terms[5] += (side == 0 ? -2 : 1) * double{row.position};
    }
    normal += terms * terms.transpose();
  }
  // A pole that never moves would leave its term undecided.
  normal(4, 4) += 1e-9;
  const Eigen::VectorXd moments = normal.col(5).head(5);
  const Eigen::VectorXd fit = Eigen::MatrixXd(normal.topLeftCorner(5, 5)).lu().solve(moments);
  return {fit[0], fit[1] / fit[0], std::sqrt(std::max(1 - fit.dot(moments) / normal(5, 5), 0.0))};
}

}  // namespace

CalibrationResult calibrate(Loop& loop, const RigFile& rig, const RigSettings& model,
                            const Operator& person, float lean_rad) {
  constexpr double kLongestDelaySeconds = 0.15;
  auto [calibration, home] = calibrate_sensors(loop, rig, model, person, lean_rad);
  read_pose(loop, rig, person, Cue::kHangInMiddle,
            "Put the cart in the middle, let the pole come to rest, and stand clear: the motor "
            "will move the cart for about 15 s.");

  // In these, a command is a duty. The angle may be out of its sensor's range, and so may jump.
  RigFile lenient = rig;
  if (rig.counts_per_turn == 0) lenient.safety.max_spin_rad_s = HUGE_VALF;
  const auto live_rig = [&](Calibration sensors, float polarity) {
    sensors.motor = {0, polarity};
    LiveRig live(loop, lenient, model, sensors);
    for (int i = 0; i < 2; ++i) live.rest(Cue::kHandsOff);
    return live;
  };
  LiveRig unknown = live_rig(calibration, 1);
  if (std::abs(unknown.motion()[2]) > model.track_length_m.low / 4) {
    throw InputError("the cart is {:.2f} m from the middle", std::abs(unknown.motion()[2]));
  }
  const float breakaway = breakaway_duty(unknown, rig, model);
  const float polarity = std::copysign(1.0F, breakaway);
  LiveRig known = live_rig(calibration, polarity);
  const Stretch rows = shuttle(known, model, std::abs(breakaway), rig.motor.max_duty);

  MotorFit best;
  for (int quarters = 0; quarters < 4 * kLongestDelaySeconds / model.period_s; ++quarters) {
    const MotorFit fit = fit_motor(rows, model.period_s, quarters);
    if (fit.error < best.error) best = fit;
  }
  if (!(best.error < 0.5 && best.acceleration_per_duty > 0)) {
    throw InputError("the cart's motion did not follow the motor; is the belt slipping?");
  }
  const auto zero = static_cast<float>(std::clamp<double>(best.dead_duty, 0, std::abs(breakaway)));
  const auto force_per_duty =
      static_cast<float>(best.acceleration_per_duty) * typical_body(model, model.period_s).mass;
  const float spare = rig.motor.max_duty - zero;
  calibration.motor = {zero, polarity * std::min(model.force_n.middle() / force_per_duty, spare)};

  if (loop.has(serial::kIncrementalAngle)) calibration.angle.zero -= static_cast<float>(home.angle);
  if (loop.has(serial::kIncrementalPosition)) {
    calibration.position.zero -= static_cast<float>(home.position);
  }
  return {calibration, force_per_duty * spare};
}

}  // namespace poise::drive

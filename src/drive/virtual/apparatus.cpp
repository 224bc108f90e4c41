#include "drive/virtual/apparatus.hpp"

#include <algorithm>
#include <cmath>

namespace poise::drive {
namespace {

constexpr float kFullTurn = 2 * math::kPi;
constexpr int kTicksInPeriod = 20;

// The hand.
constexpr std::int64_t kReactionMicros = 300'000;
constexpr float kLiftRadPerSecond = 3;
constexpr float kUprightErrorRad = 0.035F;
constexpr float kLeanRad = 20 * math::kPi / 180;
/// The rate at which it slows a cart whose pole it holds.
constexpr float kDragPerSecond = 2;

float towards(float value, float distance, float most) {
  return value + std::clamp(distance, -most, most);
}

}  // namespace

Apparatus::Apparatus(const RigSettings& settings, std::uint64_t seed, bool incremental)
    : random_(Random::from(seed)), incremental_(incremental) {
  RigSettings fine = settings;
  fine.period_s /= kTicksInPeriod;
  tick_ = std::llround(fine.period_s * 1e6);
  body_ = RigBody::draw(fine, random_);
  track_end_ = settings.track_length_m.draw(random_) / 2;
  full_force_ = settings.force_n.draw(random_);
  delay_ = std::llround(settings.delay_s.draw(random_) * 1e6);
  angle_sensor_.noise = settings.angle_noise_rad.draw(random_);
  position_sensor_.noise = settings.position_noise_m.draw(random_);
  motion_ = {math::kPi, 0, random_.uniform(0.5F, 0.8F) * track_end_, 0};

  const auto polarity = [&] { return random_.below(2) == 0 ? 1.0F : -1.0F; };
  // The angle wraps on the pole's lower side, as it would with a potentiometer.
  wiring_.angle = {random_.uniform(0.3F, 0.7F) * kCounts, polarity() * kFullTurn / kCounts};
  wiring_.position = {random_.uniform(0.45F, 0.55F) * kCounts,
                      polarity() * 2.4F * track_end_ / kCounts};
  wiring_.motor = {random_.uniform(0.02F, 0.1F), polarity() * random_.uniform(0.4F, 0.6F)};
}

void Apparatus::set_duty(float duty) {
  const float beyond = std::copysign(std::max(std::abs(duty) - wiring_.motor.zero, 0.0F), duty);
  coming_.push_back({now_ + delay_, beyond / wiring_.motor.scale * full_force_});
}

void Apparatus::follow(Cue cue) {
  if (cue == cue_) return;
  if (!held()) grasped_at_ = now_ + kReactionMicros;
  cue_ = cue;
  hand_error_ = random_.uniform(-kUprightErrorRad, kUprightErrorRad);
}

void Apparatus::advance(std::int64_t micros) {
  for (const std::int64_t end = now_ + micros; now_ < end;) {
    for (; !coming_.empty() && coming_.front().due <= now_; coming_.pop_front()) {
      force_ = coming_.front().newtons;
    }
    const std::int64_t next = std::min({end, now_ + tick_, coming_.empty() ? end : coming_[0].due});
    const float seconds = static_cast<float>(next - now_) / 1e6F;
    if (held()) {
      move_by_hand(seconds);
    } else {
      motion_ = body_.advance(RigModel::kMechanics, motion_, force_, seconds);
    }
    meet_stops();
    if (std::abs(motion_[0]) > math::kPi) motion_[0] = std::remainder(motion_[0], kFullTurn);
    now_ = next;
  }
}

void Apparatus::move_by_hand(float seconds) {
  auto& [angle, spin, position, velocity] = motion_;
  const float goal = cue_ == Cue::kHoldUpright ? hand_error_
                     : cue_ == Cue::kLeanRight ? kLeanRad
                     : cue_ == Cue::kLeanLeft  ? -kLeanRad
                                               : math::kPi;
  angle = towards(angle, std::remainder(goal - angle, kFullTurn), kLiftRadPerSecond * seconds);
  spin = 0;
  if (cue_ == Cue::kHoldUpright) {
    const float drag = body_.cart_damping + kDragPerSecond * body_.mass;
    velocity += (force_ - drag * velocity) / body_.mass * seconds;
    velocity = towards(velocity, -velocity, body_.cart_friction / body_.mass * seconds);
    position += velocity * seconds;
    return;
  }
  const float place = cue_ == Cue::kHangAtLeftStop    ? -track_end_
                      : cue_ == Cue::kHangAtRightStop ? track_end_
                                                      : 0;
  position = towards(position, place - position, 2 * track_end_ * seconds);
  velocity = 0;
}

/// The cart stops dead, and the pole keeps its momentum about the pivot.
void Apparatus::meet_stops() {
  auto& [angle, spin, position, velocity] = motion_;
  if (std::abs(position) <= track_end_) return;
  position = std::copysign(track_end_, position);
  spin += body_.moment * std::cos(angle) * velocity / body_.inertia;
  velocity = 0;
}

Counts Apparatus::read() {
  const auto count = [&](const Sensor& sensor, float truth, SensorCalibration wiring) {
    return std::round(double{sensor.read(truth, random_)} / wiring.scale + wiring.zero);
  };
  const double angle = count(angle_sensor_, motion_[0], wiring_.angle);
  return {std::fmod(angle + kCounts, kCounts),
          count(position_sensor_, motion_[2], wiring_.position)};
}

Calibration Apparatus::calibration() const {
  Calibration exact = wiring_;
  if (incremental_) {
    exact.angle.zero = kCounts / 2.0F;
    exact.position.zero = track_end_ / wiring_.position.scale;
  }
  return exact;
}

Json Apparatus::truth() const {
  return {{"total_mass_kg", body_.mass},
          {"pole_moment_kg_m", body_.moment},
          {"pole_inertia_kg_m2", body_.inertia},
          {"force_n", full_force_},
          {"delay_s", static_cast<double>(delay_) / 1e6},
          {"cart_friction_n", body_.cart_friction},
          {"cart_damping_n_s_m", body_.cart_damping},
          {"pivot_damping_n_m_s", body_.pivot_damping}};
}

}  // namespace poise::drive

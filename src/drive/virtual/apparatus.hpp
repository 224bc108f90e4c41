#pragma once

#include <cstdint>
#include <deque>

#include "drive/link.hpp"
#include "poise/env/rig_body.hpp"
#include "poise/env/sensor.hpp"
#include "support/json.hpp"

namespace poise::drive {

/// A simulated rig in continuous time, with all that the simulator's episodes leave out: end stops,
/// wiring that needs calibrating, and a hand that does as it is cued.
class Apparatus {
 public:
  static constexpr int kCounts = 4096;

  /// Draws one rig from the settings' ranges, and its wiring. The pole starts by hanging.
  Apparatus(const RigSettings& settings, std::uint64_t seed, bool incremental);

  void advance(std::int64_t micros);
  void set_duty(float duty);
  void follow(Cue cue);
  /// The 12-bit sensors.
  Counts read();

  [[nodiscard]] std::int64_t micros() const { return now_; }
  [[nodiscard]] const Motion& motion() const { return motion_; }
  [[nodiscard]] bool held() const { return cue_ != Cue::kHandsOff && now_ >= grasped_at_; }
  /// What a perfect calibration would find.
  [[nodiscard]] Calibration calibration() const;
  /// The drawn values, by the names that identification gives them.
  [[nodiscard]] Json truth() const;

 private:
  struct DelayedForce {
    std::int64_t due;
    float newtons;
  };

  void move_by_hand(float seconds);
  void meet_stops();

  Random random_;
  RigBody body_;
  float track_end_;
  float full_force_;
  std::int64_t tick_;
  std::int64_t delay_;
  bool incremental_;
  Sensor angle_sensor_;
  Sensor position_sensor_;
  Calibration wiring_;

  std::int64_t now_ = 0;
  Motion motion_;
  float force_ = 0;
  std::deque<DelayedForce> coming_;

  Cue cue_ = Cue::kHandsOff;
  std::int64_t grasped_at_ = 0;
  float hand_error_ = 0;
};

}  // namespace poise::drive

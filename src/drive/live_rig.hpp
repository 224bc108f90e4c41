#pragma once

#include <functional>
#include <string_view>

#include "drive/loop.hpp"
#include "poise/env/rig_body.hpp"
#include "poise/env/sensor.hpp"

namespace poise::drive {

/// The person at the rig.
struct Operator {
  std::function<void(std::string_view)> tell;
  /// Returns once they have done as asked.
  std::function<void(std::string_view)> ask;
};

/// The rig in the middle of the model's ranges.
RigSettings typical(RigSettings model);
/// Its mechanics. Dry friction sets in within about `step_s`, and advance() goes no further.
RigBody typical_body(const RigSettings& model, float step_s);

/// What the sensors read while the operator keeps the rig still.
struct Pose {
  Counts mean;
  Counts deviation;
};
Pose read_pose(Loop& loop, const RigFile& rig, const Operator& person, Cue cue,
               std::string_view request);
/// The pose from which incremental sensors count.
Pose read_home(Loop& loop, const RigFile& rig, const Operator& person);
/// Throws InputError if the pose was not still.
void check_still(const Pose& pose, const Calibration& calibration);

/// A calibrated rig, seen as the simulator's: motions in, commands from -1 to 1 out. The motor is
/// stopped before anything is thrown.
class LiveRig {
 public:
  enum class Status { kBalancing, kFell, kNearEnd };

  /// The zeros of `calibration` are those of the link's present counts.
  LiveRig(Loop& loop, const RigFile& rig, const RigSettings& model, const Calibration& calibration);

  /// The rig's calibration, with the zeros of incremental sensors found anew.
  static Calibration homed(Calibration calibration, Loop& loop, const RigFile& rig,
                           const Operator& person);

  /// With the motor off, waits until the pole is held upright. Then brings the cart to the middle.
  void get_ready(const Operator& person);

  /// One period of balancing. Unless that goes on, the motor is off.
  Status balance(float command);

  /// One period, with the pole anywhere. Throws Fault if the next reading is implausible.
  void push(float command, Cue cue);
  /// One period with the motor off.
  void rest(Cue cue);

  [[nodiscard]] Motion motion() const {
    return {angle_.position, angle_.velocity, position_.position, position_.velocity};
  }
  /// Whether the cart will be within the margin of a stop before a new command could take effect.
  [[nodiscard]] bool near_end() const;
  [[nodiscard]] const RigSettings& model() const { return model_; }
  [[nodiscard]] Loop& loop() const { return loop_; }

 private:
  /// Notices a sensor that stays at one count while the motor keeps pushing one way.
  struct StuckWatch {
    double count = 0;
    float pushed_s = 0;
  };

  void sense(Cue cue);
  void check_moves(StuckWatch& watch, double count, float command, std::string_view sensor);
  void check_on_track();
  void wait_for_upright();
  bool recentre();
  [[nodiscard]] float half_track() const { return model_.track_length_m.low / 2; }
  [[noreturn]] void fail(const std::string& cause);

  Loop& loop_;
  SafetySettings safety_;
  RigSettings model_;
  Calibration calibration_;
  Counts counts_;
  VelocityEstimate angle_;
  VelocityEstimate position_;
  StuckWatch angle_watch_;
  StuckWatch position_watch_;
};

}  // namespace poise::drive

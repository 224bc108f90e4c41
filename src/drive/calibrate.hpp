#pragma once

#include "drive/live_rig.hpp"

namespace poise::drive {

struct CalibrationResult {
  Calibration calibration;
  /// At motor.max_duty, given the model's total mass.
  float strongest_force_n;
};

/// Guides the operator through a few poses, and then moves the cart. A sensor with no
/// angle.counts_per_turn is scaled by leans of `lean_rad`. Throws InputError if the readings make
/// no sense.
CalibrationResult calibrate(Loop& loop, const RigFile& rig, const RigSettings& model,
                            const Operator& person, float lean_rad);

}  // namespace poise::drive

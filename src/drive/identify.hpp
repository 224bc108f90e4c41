#pragma once

#include <optional>
#include <span>

#include "drive/drive_log.hpp"
#include "poise/env/rig_settings.hpp"
#include "support/json.hpp"

namespace poise::drive {

/// Root mean squares of the error at the end of a prediction from the commands alone.
struct Prediction {
  double horizon_s;
  double angle_rad;
  double position_m;
};

struct Estimate {
  std::string_view name;
  double before;
  double value;
  /// One standard error, from the scatter between parts of the log.
  double error;
};

struct Identification {
  /// `guess`, with the fitted values and the sensors' noise.
  RigSettings fitted;
  /// What the angle reads with the pole upright.
  float angle_offset_rad;
  std::vector<Estimate> estimates;
};

/// Fits the simulator to a log. Motion shows only the ratios of forces to masses, so one of them
/// must be known: the total mass if given, and else the guess's force. Throws InputError if the
/// log is too short or too still.
Identification identify(std::span<const Stretch> log, const RigSettings& guess,
                        std::optional<float> total_mass_kg);

/// How well a model predicts a log. Throws InputError if it is too short.
Prediction predict(std::span<const Stretch> log, const RigSettings& model, float angle_offset_rad);

/// Removes the last quarter of the rows, and returns it.
std::vector<Stretch> hold_out(std::vector<Stretch>& log);

}  // namespace poise::drive

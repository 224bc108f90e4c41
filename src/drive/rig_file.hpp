#pragma once

#include <filesystem>
#include <string>

#include "train/assignments.hpp"

namespace poise::drive {

struct SensorWiring {
  /// An IIO channel's `_raw` file, or a counter's `countN` folder. Neither with a serial link.
  std::filesystem::path iio;
  std::filesystem::path counter;
  /// Written to the IIO channel, unless 0.
  int sampling_hz = 0;
  float iio_scale = 0;
};

struct MotorWiring {
  /// Channels, as `pwmchipN/pwmK`. Either a second channel or a GPIO line reverses the motor.
  std::filesystem::path pwm;
  std::filesystem::path reverse_pwm;
  std::filesystem::path direction;
  int pwm_hz = 20'000;
  float max_duty = 1;
};

struct SafetySettings {
  float timeout_periods = 1.75F;
  float end_margin_m = 0.02F;
  float upright_rad = 0.08F;
  float max_speed_m_s = 5;
  float max_spin_rad_s = 40;
  float stuck_s = 0.2F;
  float recentre_speed_m_s = 0.25F;
};

/// How a rig is wired. rig_file.cpp names, limits and explains each member.
struct RigFile {
  std::filesystem::path path;
  std::filesystem::path model;
  std::filesystem::path port;
  int baud = 115'200;
  SensorWiring angle;
  SensorWiring position;
  /// 0 for a sensor that does not measure a whole turn.
  float counts_per_turn = 0;
  MotorWiring motor;
  SafetySettings safety;

  /// Throws InputError if the file is unfit.
  static RigFile read(const std::filesystem::path& path);

  /// The simulator's settings in the file that `model` names.
  [[nodiscard]] Assignments model_settings() const;
  [[nodiscard]] std::filesystem::path calibration_path() const;
};

/// A reading is (count - zero) * scale. The scale's sign is the polarity.
struct SensorCalibration {
  float zero = 0;
  float scale = 0;
};

/// A command of 1 pushes right with the model's force, at a duty of (zero + |scale|) in the
/// direction of the scale's sign.
struct MotorCalibration {
  float zero = 0;
  float scale = 0;

  [[nodiscard]] float duty(float command) const;
};

/// For an incremental sensor, counts start at the left stop, with the pole hanging.
struct Calibration {
  SensorCalibration angle;
  SensorCalibration position;
  MotorCalibration motor;

  /// Throws InputError if the rig has none, or an unfit one.
  static Calibration read(const RigFile& rig);
  [[nodiscard]] std::string text() const;
};

}  // namespace poise::drive

#include "drive/rig_file.hpp"

#include <fmt/format.h>

#include <cmath>

#include "support/error.hpp"
#include "train/resolve.hpp"
#include "train/settings.hpp"

namespace poise::drive {
namespace {

/// A relative path starts from the rig file's folder.
Setting path_setting(std::string_view key, std::filesystem::path& member, const RigFile& rig) {
  return {key, "", [key, &member, &rig](const Json& value) {
            if (!value.is_string() || plain_text(value).empty()) {
              throw InputError("{} must be a path in quotes", key);
            }
            member = rig.path.parent_path() / plain_text(value);
            if (!member.has_filename()) member = member.parent_path();
          }};
}

std::vector<Setting> wiring_settings(RigFile& rig) {
  SafetySettings& safety = rig.safety;
  return {
      path_setting("model", rig.model, rig),
      path_setting("serial.port", rig.port, rig),
      setting("serial.baud", rig.baud, {9600, 4e6}, ""),
      path_setting("angle.iio", rig.angle.iio, rig),
      path_setting("angle.counter", rig.angle.counter, rig),
      setting("angle.sampling_hz", rig.angle.sampling_hz, {1, 1e9}, ""),
      setting("angle.iio_scale", rig.angle.iio_scale, {1e-9, 1e9}, ""),
      setting("angle.counts_per_turn", rig.counts_per_turn, {64, 1e9}, ""),
      path_setting("position.iio", rig.position.iio, rig),
      path_setting("position.counter", rig.position.counter, rig),
      setting("position.sampling_hz", rig.position.sampling_hz, {1, 1e9}, ""),
      setting("position.iio_scale", rig.position.iio_scale, {1e-9, 1e9}, ""),
      path_setting("motor.pwm", rig.motor.pwm, rig),
      path_setting("motor.reverse_pwm", rig.motor.reverse_pwm, rig),
      path_setting("motor.direction", rig.motor.direction, rig),
      setting("motor.pwm_hz", rig.motor.pwm_hz, {50, 1e6}, ""),
      setting("motor.max_duty", rig.motor.max_duty, {0.01, 1}, ""),
      setting("safety.timeout_periods", safety.timeout_periods, {1.1, 1000}, ""),
      setting("safety.end_margin_m", safety.end_margin_m, {0.001, 100}, ""),
      setting("safety.upright_rad", safety.upright_rad, {0.005, 0.5}, ""),
      setting("safety.max_speed_m_s", safety.max_speed_m_s, {0.1, 1000}, ""),
      setting("safety.max_spin_rad_s", safety.max_spin_rad_s, {1, 1000}, ""),
      setting("safety.stuck_s", safety.stuck_s, {0.02, 1000}, ""),
      setting("safety.recentre_speed_m_s", safety.recentre_speed_m_s, {0.02, 2}, ""),
  };
}

std::vector<Setting> calibration_settings(Calibration& calibration) {
  constexpr Limits kCount = {-5e9, 5e9};
  constexpr Limits kScale = {-1, 1};
  return {
      setting("angle.zero", calibration.angle.zero, kCount, "the count with the pole upright"),
      setting("angle.scale", calibration.angle.scale, kScale, "radians to the right per count"),
      setting("position.zero", calibration.position.zero, kCount, "the count in the middle"),
      setting("position.scale", calibration.position.scale, kScale,
              "metres to the right per count"),
      setting("motor.zero", calibration.motor.zero, {0, 1}, "the duty that gives no force"),
      setting("motor.scale", calibration.motor.scale, kScale,
              "the further duty that pushes right with rig.force_n"),
  };
}

void check_linux_wiring(const RigFile& rig) {
  const std::string name = rig.path.string();
  for (const auto& [sensor, wiring] : {std::pair("angle", rig.angle), {"position", rig.position}}) {
    if (wiring.iio.empty() == wiring.counter.empty()) {
      throw InputError("{0} needs serial.port, or one of {1}.iio and {1}.counter", name, sensor);
    }
    if (!wiring.iio.empty() && !wiring.iio.native().ends_with("_raw")) {
      throw InputError("{}: {}.iio must name a channel's _raw file", name, sensor);
    }
  }
  if (rig.motor.pwm.empty() || rig.motor.direction.empty() == rig.motor.reverse_pwm.empty()) {
    throw InputError("{} needs motor.pwm, and one of motor.direction and motor.reverse_pwm", name);
  }
}

}  // namespace

RigFile RigFile::read(const std::filesystem::path& path) {
  RigFile rig{path};
  const Assignments given = assignments_in_file(path);
  for (const Assignment& assignment : given) {
    if (assignment.key.starts_with("rig.")) {
      throw InputError("{}: the simulator's settings belong in the file that `model` names",
                       assignment.origin);
    }
  }
  assign(wiring_settings(rig), given);
  if (rig.model.empty()) {
    throw InputError("{} needs `model`, the file with the simulator's settings", path.string());
  }
  if (rig.port.empty()) {
    check_linux_wiring(rig);
    return rig;
  }
  for (const std::filesystem::path& file :
       {rig.angle.iio, rig.angle.counter, rig.position.iio, rig.position.counter, rig.motor.pwm,
        rig.motor.reverse_pwm, rig.motor.direction}) {
    if (!file.empty()) {
      throw InputError("{} names both a serial port and {}; keep one link", path.string(),
                       file.string());
    }
  }
  return rig;
}

Assignments RigFile::model_settings() const { return assignments_in_file(model); }

std::filesystem::path RigFile::calibration_path() const {
  return std::filesystem::path(path).replace_extension(".calibration.toml");
}

float MotorCalibration::duty(float command) const {
  return command == 0 ? 0 : std::copysign(zero, command * scale) + command * scale;
}

Calibration Calibration::read(const RigFile& rig) {
  const std::string path = rig.calibration_path().string();
  if (!std::filesystem::exists(path)) {
    throw InputError("there is no {}; run `poise rig calibrate --rig {}` first", path,
                     rig.path.string());
  }
  Calibration calibration;
  const std::vector<Setting> settings = calibration_settings(calibration);
  const Assignments given = assignments_in_file(path);
  assign(settings, given);
  for (const Setting& entry : settings) {
    const bool missing = !sets(given, entry.key);
    if (missing || (entry.key.ends_with("scale") && entry.text() == "0")) {
      throw InputError("{} lacks {}; calibrate again", path, entry.key);
    }
  }
  return calibration;
}

std::string Calibration::text() const {
  Calibration copy = *this;
  std::string text = fmt::format("format = {}\n", kConfigFormat);
  for (const Setting& entry : calibration_settings(copy)) {
    text += entry.explained(entry.key);
  }
  return text;
}

}  // namespace poise::drive

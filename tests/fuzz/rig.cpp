// What a real rig brings: its files, its logs and the bytes on its serial line.
#include "drive/drive_log.hpp"
#include "drive/rig_file.hpp"
#include "poise/link/device.hpp"
#include "target.hpp"
#include "train/resolve.hpp"

namespace poise::fuzz {
namespace {

struct CheckedBoard {
  static std::uint32_t micros() { return 0; }
  static std::uint8_t begin(std::uint32_t /*period_us*/) { return 0; }
  static bool sense(serial::Cue /*cue*/, std::int32_t& /*angle*/, std::int32_t& /*position*/) {
    return true;
  }
  static void drive(std::int32_t duty) {
    if (duty < -serial::kFullDuty || duty > serial::kFullDuty) std::abort();
  }
  static void send(const std::uint8_t* /*bytes*/, std::uint8_t /*size*/) {}
};

void receive(std::string_view input) {
  CheckedBoard board;
  serial::Device<CheckedBoard> device(board);
  for (const char byte : input) {
    device.receive(static_cast<std::uint8_t>(byte));
    device.watch();
  }
}

/// Neither opens a path that the input names.
void read_rig_file(std::string_view input) {
  if (take_choice(input, 2) == 0) {
    drive::RigFile::read(saved(input));
  } else {
    saved(input, "rig.calibration.toml");
    drive::Calibration::read({.path = scratch() / "rig.toml"});
  }
}

}  // namespace

Target serial_target() {
  std::string session;
  for (const serial::Kind kind :
       {serial::Kind::kHello, serial::Kind::kPoll, serial::Kind::kCommand}) {
    const serial::Frame frame = serial::encode({kind, 1, {20'000, 35'000}});
    session.append(frame.bytes, frame.bytes + frame.size);
  }
  return {{session}, receive};
}

Target rig_file_target() {
  return {{with_choice(0, "model = 'm.toml'\nserial.port = 'port'\nsafety.stuck_s = 0.2\n"),
           with_choice(0, R"(model = "m.toml"
angle = { counter = "count0", counts_per_turn = 2400 }
position = { iio = "in_voltage1_raw", sampling_hz = 860 }
motor = { pwm = "pwm0", direction = "gpio17" }
)"),
           with_choice(1, drive::Calibration{{2048, 0.001F}, {9, -0.01F}, {0.1F, 0.5F}}.text())},
          read_rig_file};
}

Target drive_log_target() {
  return {{"time_s,angle_rad,position_m,command\n0,0.1,0,1\n0.02,0.1,0,-1\n0.04,0,0.01,0\n"},
          [](std::string_view input) { drive::read_log(saved(input), 0.02F); }};
}

Target settings_target() {
  return {{sample("tests/stored/dqn/config.toml"), sample("tests/stored/sarsa/config.toml"),
           "env = 'external'\nexternal = { states = 16, actions = 4 }\n"},
          [](std::string_view input) { resolve(assignments_in_toml(input, "input")); }};
}

}  // namespace poise::fuzz

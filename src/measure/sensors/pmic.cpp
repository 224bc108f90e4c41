#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "measure/sensors/finders.hpp"
#include "measure/sensors/pmic_text.hpp"
#include "measure/sensors/sysfs.hpp"
#include "support/files.hpp"
#include "tabular/text.hpp"

namespace poise::measure {
namespace {

/// EXT5V and BATT have a voltage but no current.
constexpr std::array<std::string_view, 12> kPmicRails = {
    "3V7_WL_SW", "3V3_SYS",  "1V8_SYS", "DDR_VDD2", "DDR_VDDQ", "1V1_SYS",
    "0V8_SW",    "VDD_CORE", "3V3_DAC", "3V3_ADC",  "0V8_AON",  "HDMI"};

class Pmic : public Sensor {
 public:
  explicit Pmic(std::string vcgencmd) : vcgencmd_(std::move(vcgencmd)) {
    channels = pmic_channels();
    rest_s = 1;  // Each reading starts a process.
    for (Channel& channel : channels) channel.period_s = rest_s;
  }

  void read(std::span<double> values) override {
    std::array<int, 2> pipe{};
    if (pipe2(pipe.data(), O_CLOEXEC) != 0) return;
    const File output(fdopen(pipe[0], "r"));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, pipe[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, pipe[1], STDERR_FILENO);
    std::string request = "pmic_read_adc";
    const std::array<char*, 3> arguments = {vcgencmd_.data(), request.data(), nullptr};
    pid_t child = 0;
    const int error =
        posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(pipe[1]);
    if (error != 0) return;

    std::array<char, 256> line;
    while (output && std::fgets(line.data(), line.size(), output.get()) != nullptr) {
      if (const auto reading = parse_pmic_line(line.data()))
        values[reading->channel] = reading->value;
    }
    waitpid(child, nullptr, 0);
    multiply_pmic_rails(values);
  }

 private:
  std::string vcgencmd_;
};

}  // namespace

std::vector<Channel> pmic_channels() {
  std::vector<Channel> channels;
  for (const std::string_view rail : kPmicRails) {
    for (const Kind kind : {Kind::kPower, Kind::kVoltage, Kind::kCurrent})
      channels.push_back({kind, std::string(rail), Role::kBoardPart});
  }
  return channels;
}

std::optional<PmicReading> parse_pmic_line(std::string_view line) {
  // A rail's current and voltage have different numbers, so they pair by name.
  line = tabular::trimmed(line.substr(0, line.find('\n')));
  const std::string_view name = line.substr(0, line.find(' '));
  if (name.size() < 2 || !line.ends_with(name.back()) ||
      (!name.ends_with("_V") && !name.ends_with("_A")))
    return std::nullopt;
  const std::size_t rail =
      std::ranges::find(kPmicRails, name.substr(0, name.size() - 2)) - kPmicRails.begin();
  if (rail == kPmicRails.size()) return std::nullopt;
  return PmicReading{3 * rail + (name.back() == 'V' ? 1 : 2), number_after(line, "=")};
}

void multiply_pmic_rails(std::span<double> values) {
  for (std::size_t i = 0; i < values.size(); i += 3) values[i] = values[i + 1] * values[i + 2];
}

void find_pi_pmic(Machine& machine) {
  const std::string model = Attribute(machine.root / "sys/firmware/devicetree/base/model").text();
  if (!model.starts_with("Raspberry Pi 5") && !model.starts_with("Raspberry Pi Compute Module 5"))
    return;
  const std::filesystem::path vcgencmd = machine.root / "usr/bin/vcgencmd";
  if (access(vcgencmd.c_str(), X_OK) != 0) {
    machine.add_problem(
        "the Pi 5's power chip is read with vcgencmd, which is not installed in /usr/bin");
  } else if (Attribute(machine.root / "dev/vcio").is_forbidden()) {
    machine.add_problem(
        "vcgencmd needs the video group: sudo usermod -aG video $USER, then log in again");
  } else {
    machine.sensors.push_back(std::make_shared<Pmic>(vcgencmd));
  }
}

}  // namespace poise::measure

// The governor's settings, its state files, and what a disk answers.
#include <fuzzer/FuzzedDataProvider.h>

#include "govern/drive.hpp"
#include "govern/settings.hpp"
#include "govern/state_file.hpp"
#include "target.hpp"

namespace poise::fuzz {
namespace {

/// Answers every command from the input. It reaches no device.
class ScriptedDisk final : public govern::System {
 public:
  explicit ScriptedDisk(std::string_view input)
      : System(""), input_(reinterpret_cast<const std::uint8_t*>(input.data()), input.size()) {}

  void sg_io(const std::string& /*disk*/, sg_io_hdr& request) override {
    request.status = input_.ConsumeIntegral<std::uint8_t>();
    request.driver_status = input_.ConsumeIntegral<std::uint8_t>();
    request.sb_len_wr =
        static_cast<std::uint8_t>(input_.ConsumeData(request.sbp, request.mx_sb_len));
    if (request.dxfer_len > 0) input_.ConsumeData(request.dxferp, request.dxfer_len);
  }
  [[nodiscard]] govern::Clocks clocks() const override { return {}; }
  void run(const govern::Words& /*command*/, const govern::Words& /*variables*/) override {}
  std::future<void> start(std::function<void()> /*work*/) override { return {}; }
  void log(const std::string& /*line*/) override {}

 private:
  FuzzedDataProvider input_;
};

void decode_sense(std::string_view input) {
  const std::size_t choice = take_choice(input, 6);
  ScriptedDisk disk(input);
  const govern::Drive drive(disk, "fake", choice % 2 == 0);
  try {
    if (choice / 2 == 0) std::ignore = drive.depth();
    if (choice / 2 == 1) std::ignore = drive.is_testing_itself();
    if (choice / 2 == 2) drive.enter(govern::Depth::kStandby);
  } catch (const std::runtime_error&) {
    // How a disk's refusal comes out.
  }
}

void decode_state(std::string_view input) {
  static const power::Ladder kLadder = power::make_ladder(power::load_device("nas").states);
  const std::string bytes = resealed(std::string(input));
  const govern::Instant instant{"boot", power::kDay, 3 * power::kDay};
  try {
    if (bytes.starts_with("POISEBUD")) {
      govern::encode_budget(govern::decode_budget(bytes, instant), instant);
      return;
    }
    power::Learn policy = govern::decode_learned(bytes).policy;
    power::Plan plan{};
    policy.plan(kLadder, instant.now, plan);
    policy.observe(kLadder, instant.now, 100 * power::kSecond);
  } catch (const govern::DamagedState&) {
    // The governor sets such a file aside.
  }
}

}  // namespace

Target governor_settings_target() {
  return {{R"(version = 1
interval_s = 0.5
check_interval_s = 60
baseline_s = 600
state_dir = "state"
[[devices]]
name = "sdz"
method = "ata"
model = "nas"
rated_cycles = 50000
cycles_per_day = 20
[[devices]]
name = "wlan9"
timeout_s = 3
sleep = ["iw", "on"]
wake = ["iw", "off"]
)"},
          [](std::string_view input) { govern::read_settings(saved(input)); }};
}

Target governor_state_target() {
  return {{sample("tests/stored/governor/ata-DISK.budget"),
           sample("tests/stored/governor/ata-DISK.learned")},
          decode_state};
}

Target sense_target() { return {{std::string(600, '\0')}, decode_sense}; }

}  // namespace poise::fuzz

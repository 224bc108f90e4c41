#pragma once

#include <memory>

#include "govern/fake_machine.hpp"
#include "govern/governor.hpp"
#include "testing.hpp"

namespace poise::govern::test {

using poise::test::refuses;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline constexpr int kHour = 3600;

/// A machine with one SATA disk, sda, that is named with a fixed timeout of 100 s.
struct Governed {
  FakeMachine machine;
  FakeDisk& disk = machine.plug("sda", "ata-DISK");
  Settings settings{.devices = {{.name = "ata-DISK", .timeout_s = 100}}};
  std::unique_ptr<Governor> governor;

  DeviceSettings& named() { return settings.devices.at(0); }

  /// Takes over from the last governor, if there is one.
  void start(Watcher watcher = {}) {
    if (governor) governor->stop(Ending::kRestart);
    governor.reset();
    settings.default_folders(machine.root());
    governor = std::make_unique<Governor>(machine, settings, std::move(watcher));
    governor->poll();
  }

  void run(int seconds) {
    const Nanos interval = power::to_nanos(settings.interval_s);
    for (Nanos left = seconds * kSecond; left > 0; left -= interval) {
      machine.pass(interval);
      governor->poll();
    }
  }

  /// A request to `target` and then silence, `times` over.
  void use_every(int seconds, int times, FakeDisk* target = nullptr) {
    while (times-- > 0) {
      (target != nullptr ? *target : disk).use();
      run(seconds);
    }
  }

  /// Ends the governor, and undoes what it wrote while it stopped.
  void crash() {
    const ScratchFolder copy;
    constexpr auto kAll = fs::copy_options::recursive | fs::copy_options::skip_symlinks;
    for (const char* folder : {"run", "var"})
      fs::copy(machine.root() / folder, copy / folder, kAll);
    governor.reset();
    for (const char* folder : {"run", "var"}) {
      fs::remove_all(machine.root() / folder);
      fs::copy(copy / folder, machine.root() / folder, kAll);
    }
  }

  [[nodiscard]] DeviceStatus status(int index = 0) const { return governor->status().at(index); }
};

/// A disk with a shallow state that does not wear it.
inline power::Device three_state_disk() {
  return {.name = "three",
          .active_w = 11,
          .cycles_per_day = 27,
          .states = {{.power_w = 7},
                     {.power_w = 4, .enter_s = 1.5, .wake_s = 2, .wake_j = 60, .wears = false},
                     {.power_w = 1, .enter_s = 9, .enter_j = 20, .wake_s = 15, .wake_j = 420}},
          .state_names = {"idle", "idle_c", "standby"}};
}

}  // namespace poise::govern::test

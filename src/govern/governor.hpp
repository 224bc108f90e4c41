#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "govern/mounts.hpp"
#include "govern/steward.hpp"

namespace poise::govern {

/// Whether another governor is about to take over, and will find what is in the run folder.
enum class Ending : std::uint8_t { kForGood, kRestart };

/// Keeps a steward on each device as it comes and goes, and chooses when their state is saved. The
/// caller owns the loop.
class Governor {
 public:
  /// Touches no device. Throws InputError past kMostDevices.
  Governor(System& system, Settings settings, Watcher watcher = {});
  Governor(const Governor&) = delete;
  Governor& operator=(const Governor&) = delete;
  ~Governor() { stop(); }

  /// Call it at each multiple of the interval on the boot clock. The first call throws InputError
  /// if the settings do not suit the devices that are there.
  void poll();
  /// Restores the devices' settings and saves their state. Ending for good, it does so even if that
  /// wakes the state folder's disk.
  void stop(Ending ending = Ending::kForGood);

  [[nodiscard]] std::vector<DeviceStatus> status() const;

 private:
  struct Slot {
    DeviceSettings settings;
    std::unique_ptr<Steward> steward;
    std::string problem;  ///< Why there is no steward.
    Nanos next_save = 0;
    std::unique_ptr<Steward::Memory> memory;  ///< From its last steward, while it has none.
  };

  void scan();
  void add_new_devices();
  void attach(Slot& slot);
  void detach(Slot& slot, const std::string& cause);
  void note_problem(Slot& slot, const std::string& problem);
  void refuse_writing_to(const Hardware& disk) const;
  [[nodiscard]] bool holds_state(const Slot& slot) const;
  [[nodiscard]] bool may_write_state() const;
  void save_what_is_due();

  Context context_;
  std::deque<Slot> slots_;
  Backing state_backing_;
  Nanos time_ = 0;
  Nanos suspended_ = 0;
  Nanos next_scan_ = 0;
  bool started_ = false;
  bool stopped_ = false;
};

}  // namespace poise::govern

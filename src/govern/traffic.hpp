#pragma once

#include <filesystem>
#include <vector>

#include "govern/hardware.hpp"
#include "power/activity.hpp"

namespace poise::govern {

/// Tells from a device's counters, and its partitions', whether it has done real work.
class Traffic {
 public:
  /// Throws InputError if the device's accounting is off.
  Traffic(const std::filesystem::path& root, const Hardware& hardware);

  /// Whether it is at work, or has been since the last call. A disk's counters include its
  /// partitions', so those are read only after a change, or if `thorough`. Throws
  /// std::runtime_error once the device or a partition has gone.
  bool stirred(bool thorough = false);

 private:
  struct Source {
    power::ActivityCounters counters;
    power::Activity last = counters.read();
  };

  Source whole_;
  bool disk_;
  std::filesystem::path counts_commands_;  ///< Holds 0 where the kernel says that it does not.
  std::vector<Source> partitions_;
};

}  // namespace poise::govern

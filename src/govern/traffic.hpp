#pragma once

#include <map>
#include <string>

#include "govern/activity.hpp"
#include "govern/hardware.hpp"

namespace poise::govern {

/// Tells from a device's counters, and its partitions', whether it has done real work.
class Traffic {
 public:
  /// Throws InputError if the device's accounting is off.
  explicit Traffic(const Hardware& hardware);

  /// Whether it is at work, or has been since the last call. A disk's counters include its
  /// partitions', so those are read only after a change, or if `thorough`. Throws
  /// std::runtime_error once the device has gone.
  bool stirred(bool thorough = false);
  /// At the last call.
  [[nodiscard]] bool in_flight() const { return whole_.last.in_flight; }

 private:
  struct Source {
    ActivityCounters counters;
    Activity last = counters.read().value_or(Activity{});
  };

  void add_new_partitions();

  Hardware hardware_;
  Source whole_;
  std::map<std::string, Source> partitions_;
};

}  // namespace poise::govern

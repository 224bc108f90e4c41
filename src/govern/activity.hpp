#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "measure/sensors/sysfs.hpp"

namespace poise::govern {

/// A reading of a device's counters. They wrap, so readings are only compared for equality.
struct Activity {
  /// A disk's reads, writes, discards and flushes, or an interface's packets in and out.
  std::array<std::uint64_t, 4> completed{};
  bool in_flight = false;
  std::uint64_t sectors_read = 0;

  [[nodiscard]] bool busy_since(const Activity& earlier) const {
    return in_flight || completed != earlier.completed;
  }
};

/// Reads a Linux disk's or network interface's counters from sysfs. It never opens the device, so
/// it cannot wake it.
class ActivityCounters {
 public:
  /// `folder` is the device's in sysfs, or a partition's.
  ActivityCounters(const std::filesystem::path& folder, bool disk);

  /// Empty once the device has gone.
  [[nodiscard]] std::optional<Activity> read() const;

 private:
  bool disk_;
  std::vector<measure::Attribute> files_;
};

}  // namespace poise::govern

#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace poise::power {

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
  /// `device` is a kernel name (sda, wlan0) or a path that leads to one (/dev/disk/by-id/...).
  /// Throws InputError if there is none, or if a disk's accounting is off.
  explicit ActivityCounters(const std::string& device, const std::filesystem::path& sysfs = "/sys");

  /// Throws std::runtime_error once the device has gone.
  [[nodiscard]] Activity read() const;

 private:
  std::string name_;
  bool disk_;
  std::vector<File> files_;  ///< Kept open, so that a reading is one system call for each.
};

}  // namespace poise::power

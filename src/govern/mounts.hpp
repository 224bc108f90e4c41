#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace poise::govern {

/// The disks that a write to some folder may wake.
struct Backing {
  std::set<std::string> disks;  ///< By kernel name.
  bool unknown = false;         ///< Then it may be any.

  [[nodiscard]] bool includes(const std::string& disk) const {
    return unknown || disks.contains(disk);
  }
};

/// Looks through partitions, device mapper, RAID, Btrfs and ZFS. The folder need not exist.
Backing backing_of(const std::filesystem::path& root, const std::filesystem::path& folder);

}  // namespace poise::govern

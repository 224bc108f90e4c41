#include "govern/mounts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

#include "govern/hardware.hpp"
#include "measure/sensors/sysfs.hpp"

namespace poise::govern {
namespace {

struct Mount {
  std::string number;  ///< MAJOR:MINOR
  std::string point;
  std::string type;
  std::string source;
};

/// As mountinfo writes a path.
std::string with_octal_escapes(const std::string& path) {
  std::string text;
  for (const char letter : path) {
    const bool escaped = std::string_view(" \t\n\\").find(letter) != std::string_view::npos;
    text += escaped ? fmt::format("\\{:03o}", int{letter}) : std::string(1, letter);
  }
  return text;
}

Mount mount_of(const std::filesystem::path& root, const std::filesystem::path& folder) {
  std::error_code ignored;
  const std::string path = with_octal_escapes(std::filesystem::weakly_canonical(
                               std::filesystem::absolute(folder), ignored)) +
                           '/';
  Mount deepest;
  std::ifstream table(root / "proc/self/mountinfo");
  for (std::string line; std::getline(table, line);) {
    std::istringstream fields(line);
    Mount mount;
    std::string skipped;
    fields >> skipped >> skipped >> mount.number >> skipped >> mount.point;
    while (fields >> skipped && skipped != "-") {
    }
    fields >> mount.type >> mount.source;
    if (!mount.point.ends_with('/')) mount.point += '/';
    if (path.starts_with(mount.point) && mount.point.size() >= deepest.point.size())
      deepest = mount;
  }
  return deepest;
}

/// `device` is a link or folder in sysfs or /dev.
void add_disks(const std::filesystem::path& root, const std::filesystem::path& device,
               Backing& backing) {
  std::error_code missing;
  const std::optional<Hardware> disk =
      locate(root, std::filesystem::canonical(device, missing).filename());
  if (!disk || !backing.disks.insert(disk->kernel).second) return;
  backing.unknown |= disk->kernel.starts_with("loop");
  for (const auto& slave : measure::entries(disk->sysfs / "slaves"))
    add_disks(root, slave, backing);
}

}  // namespace

Backing backing_of(const std::filesystem::path& root, const std::filesystem::path& folder) {
  constexpr std::array<std::string_view, 6> kDiskless = {"tmpfs", "ramfs", "nfs",
                                                         "nfs4",  "cifs",  "ubifs"};
  const Mount mount = mount_of(root, folder);
  Backing backing;
  if (std::ranges::count(kDiskless, mount.type) > 0) return backing;
  if (mount.type == "btrfs") {
    std::error_code missing;
    const auto member = std::filesystem::canonical(
                            root / std::filesystem::path(mount.source).relative_path(), missing)
                            .filename();
    for (const auto& system : measure::entries(root / "sys/fs/btrfs")) {
      if (!std::filesystem::exists(system / "devices" / member, missing)) continue;
      for (const auto& device : measure::entries(system / "devices"))
        add_disks(root, device, backing);
    }
  } else if (mount.type == "zfs") {
    // udev labels each member with its pool.
    const std::string label =
        "\nE:ID_FS_LABEL=" + mount.source.substr(0, mount.source.find('/')) + '\n';
    for (const auto& record : measure::entries(root / "run/udev/data", "b")) {
      std::array<char, 1 << 13> buffer;
      if (measure::Attribute(record).read(buffer).find(label) == std::string_view::npos) continue;
      add_disks(root, root / "sys/dev/block" / record.filename().native().substr(1), backing);
    }
  } else {
    add_disks(root, root / "sys/dev/block" / mount.number, backing);
  }
  backing.unknown |= backing.disks.empty();
  return backing;
}

}  // namespace poise::govern

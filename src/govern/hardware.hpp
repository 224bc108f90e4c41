#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "govern/settings.hpp"
#include "power/device.hpp"

/// What sysfs says about a device. Nothing here opens one.
namespace poise::govern {

/// A whole disk or a network interface that is plugged in.
struct Hardware {
  std::string id;      ///< Its name in /dev/disk/by-id, if it has one; else its first kernel name.
  std::string kernel;  ///< sda, wlan0
  std::filesystem::path sysfs;
  std::string serial;  ///< diskseq or ifindex, which tell it from a successor of the same name.
  bool disk = false;
  bool spinning = false;

  /// Whether it is driven by sd, and so takes SG_IO.
  [[nodiscard]] bool is_scsi_disk() const { return disk && kernel.starts_with("sd"); }
  [[nodiscard]] bool speaks_ata() const;
  [[nodiscard]] std::vector<std::string> partitions() const;
  /// Throws InputError if the kernel does not count its requests.
  void require_accounting() const;
};

/// By kernel name, name in /dev/disk/by-id, or a path that leads to it. A partition gives its disk.
/// `mount` is where sysfs is, if not at `root`/sys.
std::optional<Hardware> locate(const std::filesystem::path& root, const std::string& name,
                               const std::filesystem::path& mount = {});
/// The same, but it throws InputError if there is none.
Hardware require_hardware(const std::filesystem::path& root, const std::string& name,
                          const std::filesystem::path& mount = {});

/// The same device as it is now, perhaps renamed; empty if it has gone or been replaced.
std::optional<Hardware> relocate(const std::filesystem::path& root, const Hardware& known);

/// The wireless interfaces, and the spinning disks whose kernel names are not yet known.
std::vector<Hardware> discover(const std::filesystem::path& root,
                               const std::set<std::string>& known_disks);

/// Resolves kAuto. Throws InputError if the method does not suit the device.
Method method_for(const Hardware& hardware, const DeviceSettings& settings);

struct FittedModel {
  power::Device device;
  Words notes;  ///< For the user: where the budget came from, and which states were left out.
};

/// The data sheet, with its budget and only the states that the method can reach. Throws InputError
/// if a spinning disk would have no budget.
FittedModel model_for(const Hardware& hardware, const DeviceSettings& settings, Method method);

}  // namespace poise::govern

#include "govern/hardware.hpp"

#include <algorithm>

#include "govern/drive.hpp"
#include "measure/sensors/sysfs.hpp"
#include "support/error.hpp"
#include "tabular/text.hpp"

namespace poise::govern {
namespace {

namespace fs = std::filesystem;

/// The least that a disk is known to be rated for.
constexpr double kCautiousRating = 10'000;

/// The last part of where a path leads, or nothing.
std::string target_name(const fs::path& path) {
  std::error_code missing;
  return fs::canonical(path, missing).filename();
}

bool is_there(const fs::path& path) {
  std::error_code missing;
  return fs::exists(path, missing);
}

bool is_spinning(const fs::path& sysfs) { return attribute(sysfs / "queue/rotational") != "0"; }

/// The first in the alphabet, which puts model and serial number before a WWN.
std::string stable_id(const fs::path& root, const std::string& disk) {
  std::vector<std::string> ids;
  for (const fs::path& link : measure::entries(root / "dev/disk/by-id")) {
    std::error_code no_link;
    // LVM's link belongs to what is on the disk.
    if (link.filename().native().starts_with("lvm-")) continue;
    if (fs::read_symlink(link, no_link).filename() == disk) ids.push_back(link.filename());
  }
  return ids.empty() ? disk : std::ranges::min(ids);
}

std::optional<Hardware> disk_named(const fs::path& root, const fs::path& block,
                                   std::string kernel) {
  if (is_there(block / kernel / "partition")) kernel = target_name(block / kernel / "..");
  const fs::path sysfs = block / kernel;
  if (!is_there(sysfs / "stat")) return std::nullopt;
  return Hardware{.id = stable_id(root, kernel),
                  .kernel = kernel,
                  .sysfs = sysfs,
                  .serial = attribute(sysfs / "diskseq"),
                  .disk = true,
                  .spinning = is_spinning(sysfs)};
}

std::optional<Hardware> interface_at(const fs::path& sysfs) {
  if (!is_there(sysfs / "statistics")) return std::nullopt;
  return Hardware{.id = sysfs.filename(),
                  .kernel = sysfs.filename(),
                  .sysfs = sysfs,
                  .serial = attribute(sysfs / "ifindex")};
}

/// No command takes a disk below standby, since it would need a reset to wake.
void keep_reachable_states(FittedModel& fitted, Method method) {
  power::Device& model = fitted.device;
  const power::Device all = model;
  model.states.resize(1);
  model.state_names.resize(1);
  for (std::size_t state = 1; state < all.states.size(); ++state) {
    const bool last = depth_named(all.state_names[state]) == Depth::kStandby;
    if (!last && method == Method::kRuntimePm) continue;
    model.states.push_back(all.states[state]);
    model.state_names.push_back(all.state_names[state]);
    if (last) break;
  }
  for (const std::string& name : all.state_names) {
    if (std::ranges::count(model.state_names, name) > 0) continue;
    fitted.notes.push_back(fmt::format(
        "the model's state '{}' is left out, as its method cannot reach it", tabular::shown(name)));
  }
}

/// Sets the budget, and says where it came from.
std::string set_budget(power::Device& model, const Hardware& hardware,
                       const DeviceSettings& settings) {
  if (settings.cycles_per_day) {
    if (hardware.spinning && *settings.cycles_per_day > kMostCycles) {
      throw InputError("{} spins, so it needs a budget: its cycles a day must be from 0 to {:g}",
                       hardware.kernel, kMostCycles);
    }
    model.cycles_per_day = power::whole_cycles(*settings.cycles_per_day);
    return "as given";
  }
  const bool unknown_sas = !settings.model && hardware.is_scsi_disk() && !hardware.speaks_ata();
  const bool unrated =
      hardware.spinning && (unknown_sas || model.cycles_per_day == power::kNoBudget);
  if (!settings.rated_cycles && !unrated) return "from the model " + tabular::shown(model.name);
  const double rating = settings.rated_cycles.value_or(kCautiousRating);
  model.cycles_per_day = power::whole_cycles(rating / power::kDaysOfLife);
  return fmt::format("to make {} {:.0f} cycles last five years",
                     settings.rated_cycles ? "its rated" : "an assumed rating of", rating);
}

}  // namespace

bool Hardware::speaks_ata() const {
  // A USB bridge shows its own vendor, but the disk behind it is SATA.
  std::error_code missing;
  return attribute(sysfs / "device/vendor") == "ATA" ||
         fs::canonical(sysfs, missing).native().find("/usb") != std::string::npos;
}

std::vector<std::string> Hardware::partitions() const {
  std::vector<std::string> names;
  for (const fs::path& entry : measure::entries(sysfs, kernel)) names.push_back(entry.filename());
  return names;
}

void Hardware::require_accounting() const {
  if (attribute(sysfs / "queue/iostats") == "0")
    throw InputError("{} counts no requests, as its queue/iostats is 0", kernel);
}

std::optional<Hardware> locate(const fs::path& root, const std::string& name,
                               const fs::path& mount) {
  const fs::path classes = (mount.empty() ? root / "sys" : mount) / "class";
  const bool is_path = name.find('/') != name.npos;
  const std::string kernel =
      is_path ? target_name(root / fs::absolute(name).relative_path()) : name;
  if (auto disk = disk_named(root, classes / "block", kernel)) return disk;
  if (auto interface = interface_at(classes / "net" / kernel)) return interface;
  if (is_path) return std::nullopt;
  return disk_named(root, classes / "block", target_name(root / "dev/disk/by-id" / name));
}

Hardware require_hardware(const fs::path& root, const std::string& name, const fs::path& mount) {
  if (std::optional<Hardware> found = locate(root, name, mount)) return *found;
  throw InputError("'{}' is no disk or network interface; lsblk and ip link list them", name);
}

std::optional<Hardware> relocate(const fs::path& root, const Hardware& known) {
  if (known.disk) {
    // Kernels before 5.15 have no diskseq.
    const bool same = attribute(known.sysfs / "diskseq") == known.serial && is_there(known.sysfs) &&
                      (!known.serial.empty() || stable_id(root, known.kernel) == known.id);
    return same ? std::optional(known) : std::nullopt;
  }
  for (const fs::path& sysfs : measure::entries(root / "sys/class/net")) {
    std::optional<Hardware> found = interface_at(sysfs);
    if (!found || found->serial != known.serial) continue;
    found->id = known.id;
    return found;
  }
  return std::nullopt;
}

std::vector<Hardware> discover(const fs::path& root, const std::set<std::string>& known_disks) {
  std::vector<Hardware> found;
  for (const fs::path& sysfs : measure::entries(root / "sys/class/block")) {
    const bool optical = sysfs.filename().native().starts_with("sr");
    if (optical || known_disks.contains(sysfs.filename()) || !is_there(sysfs / "device") ||
        !is_spinning(sysfs)) {
      continue;
    }
    if (const std::optional<Hardware> disk =
            disk_named(root, sysfs.parent_path(), sysfs.filename())) {
      found.push_back(*disk);
    }
  }
  for (const fs::path& sysfs : measure::entries(root / "sys/class/net")) {
    const std::optional<Hardware> interface = interface_at(sysfs);
    if (interface && is_there(sysfs / "phy80211")) found.push_back(*interface);
  }
  return found;
}

Method method_for(const Hardware& hardware, const DeviceSettings& settings) {
  const Method wanted = settings.method;
  const bool sends_commands =
      wanted == Method::kAuto || wanted == Method::kAta || wanted == Method::kScsi;
  if (sends_commands && !hardware.is_scsi_disk()) {
    throw InputError(
        "{} is no SATA, SAS or USB disk; give it the method runtime-pm, command or observe",
        hardware.kernel);
  }
  if (wanted == Method::kRuntimePm && hardware.is_scsi_disk() && !hardware.speaks_ata()) {
    throw InputError(
        "runtime PM would send {} a plain stop, which is unsafe for SAS; use the method scsi",
        hardware.kernel);
  }
  // The shipped figures for flash are NVMe's, which would stop such a disk every other second.
  if (hardware.is_scsi_disk() && !hardware.spinning && wanted != Method::kObserve &&
      !settings.model) {
    throw InputError("{} says that it does not spin, so it needs a model of its own",
                     hardware.kernel);
  }
  if (wanted != Method::kAuto) return wanted;
  return hardware.speaks_ata() ? Method::kAta : Method::kScsi;
}

FittedModel model_for(const Hardware& hardware, const DeviceSettings& settings, Method method) {
  const char* const usual = hardware.spinning ? "nas" : hardware.disk ? "nvme" : "wlan";
  FittedModel fitted{settings.model ? *settings.model : power::load_device(usual)};
  power::Device& model = fitted.device;
  if (method == Method::kObserve ? hardware.is_scsi_disk() : method != Method::kCommand) {
    keep_reachable_states(fitted, method);
  }
  const std::string source = set_budget(model, hardware, settings);
  if (model.cycles_per_day != power::kNoBudget)
    fitted.notes.push_back(
        fmt::format("a budget of {} cycles a day, {}", model.cycles_per_day, source));
  for (std::size_t state = 1; hardware.spinning && state < model.states.size(); ++state) {
    model.states[state].wears |= depth_named(model.state_names[state]) >= Depth::kStandbyY;
  }
  return fitted;
}

}  // namespace poise::govern

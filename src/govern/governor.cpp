#include "govern/governor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "support/error.hpp"

namespace poise::govern {
namespace {

constexpr Nanos kScanInterval = 30 * kSecond;
constexpr Nanos kSaveInterval = power::kDay / 4;

/// In whole quarters of an hour, so that a restart does not move the cycle log's.
Nanos time_of_day_offset(const Clocks& clocks) {
  const Nanos offset = ((clocks.wall - clocks.boot) % power::kDay + power::kDay) % power::kDay;
  return offset - offset % power::kQuarterHour;
}

/// Leaves nothing for the kernel to write once the disk has gone to sleep.
void flush_file_system(const std::filesystem::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  syncfs(descriptor);
  close(descriptor);
}

}  // namespace

Governor::Governor(System& system, Settings settings, Watcher watcher)
    : context_{.system = system,
               .settings = std::move(settings),
               .watcher = std::move(watcher),
               .boot_id = attribute(system.root() / "proc/sys/kernel/random/boot_id"),
               .time_of_day_offset = time_of_day_offset(system.clocks())},
      suspended_(system.clocks().suspended) {
  if (context_.settings.devices.size() > kMostDevices)
    throw InputError("the limit is {} devices", kMostDevices);
  for (const DeviceSettings& device : context_.settings.devices) {
    slots_.push_back({device});
    if (context_.settings.observe) slots_.back().settings.method = Method::kObserve;
  }
}

void Governor::poll() {
  const Clocks clocks = context_.system.clocks();
  time_ = clocks.boot - clocks.boot % power::to_nanos(context_.settings.interval_s);
  const bool resumed = clocks.suspended - std::exchange(suspended_, clocks.suspended) > kSecond;
  if (time_ >= next_scan_) scan();
  for (Slot& slot : slots_) {
    if (!slot.steward) continue;
    if (resumed) slot.steward->note_resume();
    try {
      slot.steward->poll(time_);
    } catch (const std::runtime_error& error) {
      detach(slot, error.what());
    }
  }
  save_what_is_due();
}

void Governor::scan() {
  next_scan_ = time_ + kScanInterval;
  if (context_.settings.devices.empty()) add_new_devices();
  for (Slot& slot : slots_) {
    try {
      if (!slot.steward) attach(slot);
    } catch (const InputError& error) {
      if (!started_) throw;
      note_problem(slot, error.what());
    }
  }
  started_ = true;
}

void Governor::add_new_devices() {
  std::set<std::string> disks;
  std::set<std::string> interfaces;  // By ifindex, as they may have been renamed.
  for (const Slot& slot : slots_) {
    if (!slot.steward) continue;
    const Hardware& known = slot.steward->hardware();
    known.disk ? disks.insert(known.kernel) : interfaces.insert(known.serial);
  }
  for (const Hardware& found : discover(context_.system.root(), disks)) {
    const auto awaits_it = [&](const Slot& slot) { return slot.settings.name == found.id; };
    if (!found.disk && interfaces.contains(found.serial)) continue;
    if (slots_.size() == kMostDevices || std::ranges::any_of(slots_, awaits_it)) continue;
    slots_.push_back({{.name = found.id, .method = Method::kObserve}});
  }
}

void Governor::attach(Slot& slot) {
  const std::filesystem::path& root = context_.system.root();
  const std::optional<Hardware> found = locate(root, slot.settings.name);
  if (!found) return note_problem(slot, "it is not plugged in");
  for (const Slot& other : slots_) {
    if (!other.steward || other.steward->hardware().id != found->id) continue;
    throw InputError("{} and {} are the same device", other.settings.name, slot.settings.name);
  }
  const Method method = method_for(*found, slot.settings);
  if (method != Method::kObserve && found->disk) refuse_writing_to(*found);
  const FittedModel model = model_for(*found, slot.settings, method);
  // A kernel name may pass to another disk, so from now on it goes by its id.
  if (slot.settings.name.find("disk/by-") == std::string::npos) slot.settings.name = found->id;
  try {
    slot.steward =
        std::make_unique<Steward>(context_, *found, slot.settings, method, model.device, time_);
  } catch (const std::runtime_error& error) {
    return note_problem(slot, error.what());
  }
  for (const std::string& note : model.notes) context_.system.explain(found->id + ": " + note);
  if (const auto memory = std::move(slot.memory); memory && !slot.steward->acts())
    slot.steward->recall(*memory);
  slot.problem.clear();
  slot.next_save = time_;
  state_backing_ = backing_of(root, context_.settings.state_dir);
  if (holds_state(slot) && !std::exchange(context_.state_is_on_managed_disk, true)) {
    for (Slot& other : slots_) other.next_save = time_;
  }
}

void Governor::refuse_writing_to(const Hardware& disk) const {
  for (const auto& path : {context_.settings.run_dir, context_.settings.prometheus}) {
    if (path.empty() || !backing_of(context_.system.root(), path).disks.contains(disk.kernel))
      continue;
    throw InputError("{} is on {}, which writing to it would keep awake; put it under /run",
                     path.string(), disk.kernel);
  }
}

void Governor::detach(Slot& slot, const std::string& cause) {
  slot.steward->finish(time_);
  slot.steward->save(may_write_state(), true);
  slot.memory = std::make_unique<Steward::Memory>(slot.steward->memory());
  slot.steward.reset();
  note_problem(slot, cause);
}

void Governor::note_problem(Slot& slot, const std::string& problem) {
  if (std::exchange(slot.problem, problem) != problem)
    context_.system.log(slot.settings.name + ": " + problem);
}

bool Governor::holds_state(const Slot& slot) const {
  const Steward* steward = slot.steward.get();
  return steward != nullptr && steward->acts() && steward->hardware().disk &&
         state_backing_.includes(steward->hardware().kernel);
}

bool Governor::may_write_state() const {
  return std::ranges::all_of(slots_, [&](const Slot& slot) {
    return !holds_state(slot) || slot.steward->is_surely_awake();
  });
}

void Governor::save_what_is_due() {
  const auto is_due = [&](const Slot& slot) {
    return slot.steward && time_ >= slot.next_save && !slot.steward->has_job();
  };
  if (std::ranges::none_of(slots_, is_due) || !may_write_state()) return;
  for (Slot& slot : slots_) {
    if (!is_due(slot)) continue;
    slot.steward->save(true, !context_.state_is_on_managed_disk);
    slot.next_save = time_ + kSaveInterval;
  }
  if (context_.state_is_on_managed_disk) flush_file_system(context_.settings.state_dir);
}

void Governor::stop(Ending ending) {
  if (std::exchange(stopped_, true)) return;
  for (Slot& slot : slots_) {
    if (slot.steward) slot.steward->finish(time_);
  }
  const bool lasting = may_write_state();
  for (Slot& slot : slots_) {
    if (slot.steward) slot.steward->save(lasting, true);
  }
  // A reboot would lose the count of cycles, and that costs a day's sleep.
  if (ending == Ending::kRestart || !context_.state_is_on_managed_disk) return;
  try {
    make_run_copies_last(context_.settings);
  } catch (const std::runtime_error& error) {
    context_.system.log(error.what());
  }
}

std::vector<DeviceStatus> Governor::status() const {
  std::vector<DeviceStatus> devices;
  devices.reserve(slots_.size());
  for (const Slot& slot : slots_) {
    devices.push_back(
        slot.steward ? slot.steward->status()
                     : DeviceStatus{.id = slot.settings.name,
                                    .method = slot.settings.method,
                                    .totals = slot.memory ? slot.memory->learned.totals : Totals{},
                                    .problem = slot.problem});
  }
  return devices;
}

}  // namespace poise::govern

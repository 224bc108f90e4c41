#include "govern/runtime_pm.hpp"

#include <fmt/core.h>

#include <sstream>
#include <stdexcept>
#include <utility>

#include "support/files.hpp"

namespace poise::govern {
namespace {

constexpr int kUndoVersion = 1;

bool means_suspended(std::string_view status) {
  return status == "suspended" || status == "suspending";
}

void set_attribute(const std::filesystem::path& path, const std::string& value) {
  const File file(std::fopen(path.c_str(), "we"));
  if (!file || std::fprintf(file.get(), "%s\n", value.c_str()) < 0 ||
      std::fflush(file.get()) != 0) {
    throw_file_error("write", path);
  }
}

}  // namespace

bool is_runtime_suspended(const Hardware& hardware) {
  return means_suspended(attribute(hardware.sysfs / "device/power/runtime_status"));
}

RuntimePm::RuntimePm(const Hardware& hardware, std::filesystem::path undo_file)
    : has_spindle_(hardware.is_scsi_disk() && hardware.spinning),
      // An interface's folder changes with its name, but its device's does not.
      folder_(std::filesystem::weakly_canonical(hardware.sysfs / "device/power")),
      status_(folder_ / "runtime_status"),
      undo_file_(std::move(undo_file)) {
  std::istringstream note(attribute(undo_file_));
  int version = 0;
  Words noted(2);
  if (note >> version >> noted[0] >> noted[1] && version == kUndoVersion) original_ = noted;
}

void RuntimePm::note_original() {
  if (!original_.empty()) return;
  const Words found = {attribute(folder_ / "autosuspend_delay_ms"), attribute(folder_ / "control")};
  if (found[0].empty() || found[1].empty())
    throw std::runtime_error("its driver has no autosuspend");
  write_file(undo_file_, fmt::format("{} {} {}\n", kUndoVersion, found[0], found[1]));
  original_ = found;
}

void RuntimePm::set(const std::string& delay_ms, const std::string& control) const {
  // Neither order suits both: the device must not be let go under the other setting's delay.
  if (control != "auto") set_attribute(folder_ / "control", control);
  set_attribute(folder_ / "autosuspend_delay_ms", delay_ms);
  if (control == "auto") set_attribute(folder_ / "control", control);
}

bool RuntimePm::is_suspended() const { return means_suspended(status_.text()); }

void RuntimePm::hold() {
  if (is_suspended()) return;
  note_original();
  set("-1", "auto");
}

void RuntimePm::check() {
  note_original();
  if (!has_spindle_) return;
  for (const auto& folder : measure::entries(folder_.parent_path() / "scsi_disk")) {
    for (const char* name : {"manage_runtime_start_stop", "manage_start_stop"}) {
      if (attribute(folder / name) == "1") return;
    }
  }
  throw std::runtime_error("runtime PM would leave it spinning, as manage_runtime_start_stop is 0");
}

void RuntimePm::release(Nanos delay) {
  suspended_ms_ = attribute(folder_ / "runtime_suspended_time");
  set(std::to_string(delay / 1'000'000), "auto");
}

bool RuntimePm::has_suspended() const {
  return is_suspended() || attribute(folder_ / "runtime_suspended_time") != suspended_ms_;
}

void RuntimePm::restore() {
  if (original_.empty()) return;
  if (std::filesystem::exists(folder_)) set(original_[0], original_[1]);
  std::filesystem::remove(undo_file_);
  original_.clear();
}

}  // namespace poise::govern

#include "govern/actuator.hpp"

#include <stdexcept>
#include <utility>

#include "support/files.hpp"

namespace poise::govern {
namespace {

/// Were the governor killed, a short autosuspend delay would cycle the device without a budget.
constexpr Nanos kUnattendedDelay = 3600 * kSecond;

}  // namespace

Actuator::Actuator(System& system, const Hardware& hardware, const DeviceSettings& settings,
                   Method method, const std::filesystem::path& undo_file)
    : system_(system),
      hardware_(hardware),
      settings_(settings),
      method_(method),
      asleep_file_(std::filesystem::path(undo_file).replace_extension(".asleep")) {
  if (hardware.is_scsi_disk()) {
    drive_.emplace(system, hardware.kernel,
                   method == Method::kAta || (method != Method::kScsi && hardware.speaks_ata()));
  }
  if (method == Method::kRuntimePm) runtime_pm_.emplace(hardware, undo_file);
}

std::optional<Depth> Actuator::depth() const {
  if (is_runtime_suspended(hardware_)) return Depth::kStandby;
  return drive_ ? drive_->depth() : Depth::kActive;
}

bool Actuator::is_awake() const { return depth().value_or(Depth::kStandby) <= Depth::kIdleA; }

void Actuator::begin() {
  if (runtime_pm_) runtime_pm_->hold();
  if (is_owed_wake()) wake();
}

void Actuator::check() {
  hardware_.require_accounting();
  if (runtime_pm_) runtime_pm_->check();
  const std::optional<Depth> found = depth();
  // Such a disk cannot be asked about a self-test without the risk of waking it.
  if (!found && method_ != Method::kCommand) {
    throw std::runtime_error(
        "it does not report its power state; give it another method or a sleep command");
  }
  checked_depth_ = found.value_or(Depth::kActive);
  if (drive_ && found && found <= Depth::kIdleA && drive_->is_testing_itself()) {
    throw std::runtime_error("a self-test is running");
  }
}

bool Actuator::was_in(const std::string& state) const {
  // What the user's command does to anything but a disk is unknown.
  return (drive_ || runtime_pm_) && checked_depth_ >= depth_named(state);
}

void Actuator::sleep(const std::string& state, Nanos delay) {
  seen_suspended_ = false;
  if (runtime_pm_) {
    runtime_pm_->release(delay);
  } else if (drive_ && method_ != Method::kCommand && !was_in(state)) {
    drive_->enter(depth_named(state));
  }
  const bool owed_before = is_owed_wake();
  if (method_ == Method::kCommand && !settings_.wake.empty()) write_file(asleep_file_, "");
  try {
    run(settings_.sleep, state);
  } catch (const NotStarted&) {
    if (!owed_before) std::filesystem::remove(asleep_file_);
    throw;
  }
}

bool Actuator::confirm_sleep() {
  if (!runtime_pm_) return true;
  if (!runtime_pm_->has_suspended()) return false;
  runtime_pm_->release(kUnattendedDelay);
  return true;
}

bool Actuator::has_woken(const std::string& state) {
  if (runtime_pm_) return !runtime_pm_->is_suspended();
  const std::optional<Depth> found = depth();
  if (method_ != Method::kCommand) return found && found < depth_named(state);
  // What the user's command does is unknown, so only a disk that was seen to sleep can wake.
  const bool asleep = found > Depth::kIdleA;
  return std::exchange(seen_suspended_, asleep) && !asleep;
}

void Actuator::wake() {
  if (runtime_pm_) runtime_pm_->hold();
  run(settings_.wake, "awake");
  std::filesystem::remove(asleep_file_);
}

bool Actuator::is_owed_wake() const {
  return method_ == Method::kCommand && std::filesystem::exists(asleep_file_);
}

void Actuator::end() {
  if (runtime_pm_) runtime_pm_->restore();
  if (is_owed_wake()) wake();
}

void Actuator::run(const Words& command, const std::string& state) const {
  if (command.empty()) return;
  try {
    system_.run(command, {"POISE_DEVICE=" + hardware_.kernel, "POISE_ID=" + hardware_.id,
                          "POISE_STATE=" + state});
  } catch (const std::runtime_error& error) {
    if (method_ == Method::kCommand) throw;
    system_.log(hardware_.id + ": " + error.what());
  }
}

}  // namespace poise::govern

#pragma once

#include <filesystem>
#include <string>

#include "govern/hardware.hpp"
#include "measure/sensors/sysfs.hpp"

namespace poise::govern {

/// Whether the kernel has suspended the device, in which case even opening it would wake it.
bool is_runtime_suspended(const Hardware& hardware);

/// Lets the kernel suspend a device only when asked to, by way of its autosuspend delay. Failures
/// throw std::runtime_error.
class RuntimePm {
 public:
  /// The settings as they were are noted in `undo_file` before any is changed, where they outlive a
  /// crash.
  RuntimePm(const Hardware& hardware, std::filesystem::path undo_file);

  /// Forbids suspension. That would wake a suspended device, so such a one is left until it wakes.
  void hold();
  /// Throws unless release() would save power.
  void check();
  /// Follows check(). Allows suspension after `delay` without a request.
  void release(Nanos delay);
  /// Whether it has been suspended since release(), however briefly.
  [[nodiscard]] bool has_suspended() const;
  void restore();
  [[nodiscard]] bool is_suspended() const;

 private:
  void set(const std::string& delay_ms, const std::string& control) const;
  void note_original();

  bool has_spindle_;
  std::filesystem::path folder_;
  measure::Attribute status_;  ///< Kept open, as it is read at every poll of a sleep.
  std::filesystem::path undo_file_;
  std::string suspended_ms_;  ///< The kernel's total at release().
  Words original_;            ///< The delay and the control, once either may have been changed.
};

}  // namespace poise::govern

#pragma once

#include <optional>
#include <string>

#include "govern/drive.hpp"
#include "govern/hardware.hpp"
#include "govern/runtime_pm.hpp"
#include "govern/settings.hpp"

namespace poise::govern {

/// Carries out decisions on one device, by its method. Every call may block, and throws
/// std::runtime_error with the reason when it fails. `state` is a name from the data sheet.
class Actuator {
 public:
  /// `hardware` and `settings` must outlive it.
  Actuator(System& system, const Hardware& hardware, const DeviceSettings& settings, Method method,
           const std::filesystem::path& undo_file);

  /// Takes charge of a device that has been found, or that the system has resumed.
  void begin();
  /// Throws the reason why the device must not sleep now.
  void check();
  /// Whether check() found it in `state` or deeper, so that sleep() will stop nothing.
  [[nodiscard]] bool was_in(const std::string& state) const;
  /// Follows check(). Runtime PM is given `delay`, which must outlast the next poll.
  void sleep(const std::string& state, Nanos delay);
  /// Whether sleep() has taken effect: the kernel suspends a device in its own time, if ever.
  bool confirm_sleep();
  /// Whether something that the counters miss has brought it out of `state`.
  bool has_woken(const std::string& state);
  /// It has been used since sleep().
  void wake();
  /// Puts back what was changed.
  void end();

  /// False if it does not say.
  [[nodiscard]] bool is_awake() const;

 private:
  [[nodiscard]] std::optional<Depth> depth() const;
  [[nodiscard]] bool is_owed_wake() const;
  void run(const Words& command, const std::string& state) const;

  System& system_;
  const Hardware& hardware_;
  const DeviceSettings& settings_;
  Method method_;
  /// There from a sleep command until its wake command, so that no crash leaves the device off.
  std::filesystem::path asleep_file_;
  std::optional<Drive> drive_;
  std::optional<RuntimePm> runtime_pm_;
  Depth checked_depth_ = Depth::kActive;
  bool seen_suspended_ = false;
};

}  // namespace poise::govern

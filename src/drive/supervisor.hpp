#pragma once

#include <sys/types.h>

#include <vector>

#include "drive/descriptor.hpp"

namespace poise::drive {

/// Asks for a real-time priority for this thread, which its children do not inherit.
bool raise_priority(int priority);

/// A second process, which writes 0 to some duty files when this one ends in any way, or goes
/// silent while the motor runs. PWM outlives the process that set it.
class Supervisor {
 public:
  Supervisor(const std::vector<int>& duty_files, double timeout_s);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  /// Call this before each command that drives the motor. Throws Fault if it is gone.
  void feed() const;
  /// Call this once the motor is off.
  void stand_by() const noexcept;
  /// Throws Fault if it has stopped the motor, or is gone.
  void check() const;

 private:
  Descriptor socket_;
  pid_t process_;
};

}  // namespace poise::drive

#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <stdexcept>

#include "drive/rig_file.hpp"
#include "poise/link/protocol.hpp"

namespace poise::drive {

using Clock = std::chrono::steady_clock;
using serial::Cue;

inline Clock::duration duration_of(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

inline double seconds_in(Clock::duration time) {
  return std::chrono::duration<double>(time).count();
}

/// A reason to stop the motor and give up.
class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Counts {
  double angle = 0;
  double position = 0;
};

struct LinkTiming {
  double period_s;
  /// The longest that the motor may run on one command.
  double timeout_s;
};

/// The wires to a rig. Something outside this process stops a motor whose commands cease.
class Link {
 public:
  /// Stops the motor.
  virtual ~Link() = default;

  /// Throws Fault if the reading is lost or stale, or if the watchdog has stopped the motor.
  virtual Counts read(Cue cue, Clock::time_point deadline) = 0;
  /// From -1 to 1.
  virtual void write(float duty) = 0;
  /// As write(0), when nothing more can be done about a failure.
  virtual void stop() noexcept = 0;

  /// Of serial::Traits.
  [[nodiscard]] virtual std::uint8_t traits() const = 0;
};

/// These throw InputError if the wiring is not as the file says, or another process has the rig.
std::unique_ptr<Link> open_serial_link(const RigFile& rig, LinkTiming timing);
std::unique_ptr<Link> open_linux_link(const RigFile& rig, LinkTiming timing);

}  // namespace poise::drive

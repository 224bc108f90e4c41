#pragma once

#include <atomic>
#include <memory>

#include "drive/link.hpp"
#include "power/time_histogram.hpp"
#include "support/json.hpp"
#include "train/external.hpp"

namespace poise::drive {

/// A link, read once a period. Whatever it throws, it has stopped the motor first.
class Loop {
 public:
  /// Once `stop` is set, read() throws Stopped.
  Loop(const RigFile& rig, float period_s, const std::atomic<bool>& stop);
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  /// Waits for the next period and reads the sensors.
  Counts read(Cue cue);
  /// The duty is cut to motor.max_duty.
  void write(float duty);
  void stop_motor() noexcept;

  [[nodiscard]] bool has(serial::Traits trait) const { return (link_->traits() & trait) != 0; }
  /// By the rig's clock, since the link opened.
  [[nodiscard]] double seconds() const;
  /// Jitter, latency and missed deadlines of the commands so far; null with a stepped clock.
  [[nodiscard]] Json timing() const;

 private:
  [[nodiscard]] bool stepped() const { return has(serial::kSteppedClock); }
  void wait_for_tick();

  LinkTiming timing_;
  float max_duty_;
  const std::atomic<bool>& stop_;
  std::unique_ptr<Link> link_;
  bool real_time_priority_;

  Clock::time_point opened_ = Clock::now();
  Clock::time_point tick_ = opened_;
  Clock::time_point woke_;
  Clock::time_point commanded_;
  /// From a command, even one of 0, until stop_motor().
  bool driving_ = false;
  std::int64_t reads_ = 0;

  power::TimeHistogram jitter_;
  power::TimeHistogram latency_;
  std::int64_t missed_ = 0;
};

}  // namespace poise::drive

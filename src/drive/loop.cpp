#include "drive/loop.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "drive/supervisor.hpp"

namespace poise::drive {
namespace {

constexpr int kLoopPriority = 50;

void note(power::TimeHistogram& times, Clock::duration time) {
  times.add(std::max<power::Nanos>(std::chrono::nanoseconds(time).count(), 1));
}

Json spread_of(const power::TimeHistogram& times) {
  const std::uint64_t count = times.sum().count;
  const auto without = [&](std::uint64_t longest) {
    return static_cast<double>(times.longest_without(longest)) / 1e9;
  };
  return {{"median_s", without(count / 2)}, {"p99_s", without(count / 100)}, {"max_s", without(0)}};
}

}  // namespace

Loop::Loop(const RigFile& rig, float period_s, const std::atomic<bool>& stop)
    : timing_{period_s, period_s * rig.safety.timeout_periods},
      max_duty_(rig.motor.max_duty),
      stop_(stop),
      link_(rig.port.empty() ? open_linux_link(rig, timing_) : open_serial_link(rig, timing_)),
      // A loop that never sleeps must not have it.
      real_time_priority_(!stepped() && raise_priority(kLoopPriority)) {}

void Loop::wait_for_tick() {
  const Clock::duration period = duration_of(timing_.period_s);
  tick_ += period;
  // Readings in a burst would make nonsense of the velocities, so time that is lost stays lost.
  if (const Clock::time_point now = Clock::now(); now > tick_ + (driving_ ? period : period / 2)) {
    tick_ = now;
  }
  std::this_thread::sleep_until(tick_);
}

Counts Loop::read(Cue cue) {
  // With the motor stopped or the rig's clock waiting for us, lateness does no harm.
  constexpr auto kPatience = std::chrono::seconds(5);
  try {
    if (!stepped()) wait_for_tick();
    if (stop_) throw Stopped();
    woke_ = Clock::now();
    ++reads_;
    const bool urgent = driving_ && !stepped();
    const Clock::time_point deadline = commanded_ + duration_of(timing_.timeout_s);
    if (urgent && woke_ > deadline) {
      ++missed_;
      throw Fault("a command came late: this process was held up");
    }
    return link_->read(cue, urgent ? deadline : woke_ + kPatience);
  } catch (...) {
    stop_motor();
    throw;
  }
}

void Loop::write(float duty) {
  try {
    // Such a loop would keep the watchdog fed, but at a period that the controller does not expect.
    const double age_s = seconds_in(Clock::now() - woke_);
    if (!stepped() && age_s > std::max(timing_.period_s, timing_.timeout_s - timing_.period_s)) {
      throw Fault(
          fmt::format("a reading was stale: reading and deciding took {:.1f} ms of a period "
                      "of {:.1f}",
                      1e3 * age_s, 1e3 * timing_.period_s));
    }
    link_->write(std::clamp(duty, -max_duty_, max_duty_));
  } catch (...) {
    stop_motor();
    throw;
  }
  driving_ = true;
  commanded_ = Clock::now();
  if (stepped()) return;
  note(jitter_, woke_ - tick_);
  note(latency_, commanded_ - woke_);
  missed_ += seconds_in(commanded_ - tick_) > timing_.period_s ? 1 : 0;
}

void Loop::stop_motor() noexcept {
  link_->stop();
  driving_ = false;
}

double Loop::seconds() const {
  return stepped() ? static_cast<double>(reads_) * timing_.period_s
                   : seconds_in(Clock::now() - opened_);
}

Json Loop::timing() const {
  if (jitter_.bins().empty()) return nullptr;
  return {{"commands", jitter_.sum().count},
          {"missed_deadlines", missed_},
          {"jitter", spread_of(jitter_)},
          {"latency", spread_of(latency_)},
          {"real_time_priority", real_time_priority_}};
}

}  // namespace poise::drive

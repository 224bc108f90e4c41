#pragma once

#include <fmt/os.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "poise_power.h"
#include "rtl/block.hpp"

namespace poise::power::rtl {

/// Drives the model, and writes the script with which a bench drives the hardware in the same way.
/// A line of it is a letter and two numbers:
///
///     A level clocks   holds `active`          X 0 clocks      resets
///     K ticks 1        skips ticks             G 0 1           pulses `active` between two edges
///     W offset data    begins a write          R offset 0      begins a read
template <class Agent>
class Driver {
 public:
  Driver(const std::string& stem, const Settings& at_reset)
      : script_(fmt::output_file(stem + ".script")),
        events_(fmt::output_file(stem + ".events")),
        block_(events_, at_reset) {}

  [[nodiscard]] const Block<Agent>& block() const { return block_; }

  void hold(bool active, std::uint32_t clocks) {
    active_ = active;
    run('A', active, clocks, {.active = active});
  }
  void skip(Ticks ticks) { run('K', ticks, 1, {.active = active_, .skip = ticks}); }
  void glitch() { run('G', 0, 1, {.active = active_}); }
  void reset() {
    wait_for_bus();
    run('X', 0, 1, {.reset = true, .active = active_});
  }

  /// The transfer goes on beside whatever follows.
  void begin(const Transfer& transfer) {
    wait_for_bus();
    line(transfer.writes ? 'W' : 'R', transfer.offset, transfer.data);
    block_.begin(transfer);
  }
  void write(std::uint32_t offset, std::uint32_t data) { begin({true, offset, data}); }
  void read_all() {
    for (std::uint32_t offset = 0; offset < 256; offset += 4) begin({.offset = offset});
    wait_for_bus();
  }

  /// By default no tick passes but those that are skipped.
  void start(std::uint32_t tick = POISE_POWER_MOST_VALUE, Ticks min_timeout = 0,
             std::uint32_t budget = 0) {
    write(POISE_POWER_CONTROL, 0);
    write(POISE_POWER_BUDGET, budget);
    write(POISE_POWER_TICK, tick);
    write(POISE_POWER_MIN_TIMEOUT, min_timeout);
    write(POISE_POWER_CONTROL, POISE_POWER_CONTROL_ENABLE | POISE_POWER_CONTROL_CLEAR);
    wait_for_bus();
  }

  /// A busy period and an idle one, of so many ticks, in the fewest clocks.
  void period(Ticks busy, Ticks length) {
    work(busy);
    const bool matters = length >= LearnAgent::Scale::kLeast;
    hold_until(false, [&] {
      return block_.idle() && block_.period_clock() > (matters ? Agent::kDecidedAt : 1);
    });
    pass(length);
  }

  /// The same, but it stops a tick before the block should sleep and again at that tick, so that
  /// hardware which is a tick out fails. Gives that timeout, unless the period ends undecided.
  std::optional<Ticks> timed_period(std::int64_t busy, std::int64_t length) {
    work(busy);
    if (Agent::kForecasts && length < LearnAgent::Scale::kLeast) {
      period(0, static_cast<Ticks>(length));
      return std::nullopt;
    }
    hold_until(false, [&] { return block_.idle() && block_.period_clock() > Agent::kDecidedAt; });
    const Ticks timeout = block_.sleeps_at();
    if (length >= timeout) {
      if (timeout > 0) {
        pass(timeout - 1);
        hold(false, 3);
        pass(1);
      }
      hold_until(false, [&] { return block_.asleep(); });
      hold(false, 1);
      length -= timeout;
    }
    pass(length);
    return timeout;
  }

  void hold_until(bool active, const auto& done) {
    active_ = active;
    std::uint32_t clocks = 0;
    for (; !done(); ++clocks) block_.clock({.active = active});
    line('A', active, clocks);
  }

 private:
  void pass(std::int64_t ticks) {
    for (; ticks > 0; ticks -= kMaxTicks) {
      skip(static_cast<Ticks>(std::min<std::int64_t>(ticks, kMaxTicks)));
    }
  }

  void work(std::int64_t ticks) {
    hold_until(true, [&] { return !block_.idle() && block_.period_clock() > 1; });
    pass(ticks);
  }

  void wait_for_bus() {
    if (block_.transferring()) hold_until(active_, [&] { return !block_.transferring(); });
  }

  void line(char letter, std::uint32_t first, std::uint32_t second) {
    script_.print("{} {:08X} {:08X}\n", letter, first, second);
  }

  void run(char letter, std::uint32_t value, std::uint32_t clocks, const Inputs& inputs) {
    line(letter, value, clocks);
    while (clocks-- > 0) block_.clock(inputs);
  }

  fmt::ostream script_;
  fmt::ostream events_;
  Block<Agent> block_;
  bool active_ = true;
};

}  // namespace poise::power::rtl

#pragma once

#include <fmt/os.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "poise_power.h"
#include "rtl/agents.hpp"

namespace poise::power::rtl {

struct Transfer {
  bool writes = false;
  std::uint32_t offset = 0;
  std::uint32_t data = 0;
};

struct Settings {
  bool enabled = false;
  std::uint32_t tick = POISE_POWER_MOST_VALUE;
  Ticks min_timeout = 0;
  std::uint32_t budget = 0;
};

struct Inputs {
  bool reset = false;
  bool active = true;
  Ticks skip = 0;
};

/// The block as docs/hardware.md describes it, clock by clock, around one of the core's policies.
/// It writes a line for each thing that the hardware must show: a letter, the clock and a value.
template <class Agent>
class Block {
 public:
  static constexpr int kLastStep = 11;

  Block(fmt::ostream& events, const Settings& at_reset)
      : events_(events), at_reset_(at_reset), set_(at_reset), least_(at_reset.min_timeout) {}

  [[nodiscard]] bool idle() const { return now_.idle; }
  [[nodiscard]] bool decided() const { return now_.idle && now_.clock >= Agent::kDecidedAt; }
  /// Of the present busy or idle period, from 1.
  [[nodiscard]] std::uint64_t period_clock() const { return now_.clock; }
  [[nodiscard]] Ticks timeout() const { return now_.choice.timeout; }
  [[nodiscard]] bool asleep() const { return now_.sleep; }
  /// The idle time at which it will sleep, from the clock after it has decided.
  [[nodiscard]] Ticks sleeps_at() const {
    if (now_.choice.timeout == kNoTimeout) return kNoTimeout;
    return std::max(now_.timeout, now_.ticks + static_cast<Ticks>(now_.debt.wait(budget())));
  }
  [[nodiscard]] bool transferring() const { return transfer_.has_value(); }
  [[nodiscard]] std::uint64_t periods() const { return periods_; }
  [[nodiscard]] std::uint64_t decisions() const { return decisions_; }

  /// The next clock is the transfer's setup phase.
  void begin(const Transfer& transfer) {
    transfer_ = transfer;
    phase_ = Phase::kSetup;
  }

  void clock(const Inputs& inputs) {
    show();
    const bool grants = transfer_ && phase_ == Phase::kAccess && !updating();
    const Ticks least = now_.debt.least(set_.min_timeout);
    const bool held = now_.debt.wait(budget()) > 0;
    if (inputs.reset || !set_.enabled) {
      now_ = {};
    } else {
      advance(inputs.skip);
    }
    least_ = least;
    held_ = held;
    if (phase_ == Phase::kReady) transfer_.reset();
    phase_ = grants ? Phase::kReady : Phase::kAccess;
    refused_ = grants && transfer_->writes && !write(transfer_->offset, transfer_->data);
    if (inputs.reset) {
      set_ = at_reset_;
      totals_ = {};
    }
    busy_ = std::exchange(sampled_, inputs.active);
    ++clock_;
  }

 private:
  enum class Phase : std::uint8_t { kSetup, kAccess, kReady };
  static constexpr int kNoStep = kLastStep + 1;
  static constexpr int kFirstWeightAt = 222;

  /// What is lost while the block is disabled.
  struct Running {
    Agent agent;
    Choice choice;
    Lesson lesson;
    SleepDebt debt;
    bool idle = false;
    bool sleep = false;
    bool slept = false;
    int step = kNoStep;
    std::uint64_t clock = 1;
    Ticks ticks = 0;
    Ticks busy_ticks = 0;
    Ticks idle_ticks = 0;
    Ticks timeout = 0;
    std::uint32_t winner = Agent::kFirstWinner;
  };

  [[nodiscard]] bool updating() const { return now_.step < kLastStep; }

  [[nodiscard]] SleepBudget budget() const {
    constexpr int kBits = SleepBudget::kPriceBits;
    return {set_.budget % (1 << kBits), std::min(static_cast<int>(set_.budget >> kBits), kBits)};
  }

  void show() {
    const auto event = [&](char letter, std::uint64_t value) {
      events_.print("{} {:08X} {:016X}\n", letter, clock_, value);
    };
    if (now_.idle && now_.clock == Agent::kDecidedAt) {
      event('D', now_.winner);
      ++decisions_;
    }
    if (now_.sleep != std::exchange(shown_sleep_, now_.sleep)) event('S', now_.sleep);
    if (now_.step == Agent::kEntryStep && now_.lesson.entry) event('E', *now_.lesson.entry);
    const auto& forecast = now_.choice.forecast;
    if (const std::uint64_t at = now_.clock - kFirstWeightAt;
        Agent::kForecasts && now_.idle && at < forecast.size()) {
      event('F', forecast[forecast.size() - 1 - at]);
    }
    if (now_.step == kLastStep) {
      event('R', now_.lesson.reward);
      ++periods_;
    }
    if (transfer_ && phase_ == Phase::kReady) {
      event('B', std::uint64_t{refused_} << 32 | (transfer_->writes ? 0 : read(transfer_->offset)));
    }
  }

  void advance(Ticks skip) {
    const bool turns = now_.idle ? busy_ : !busy_ && !updating();
    const Ticks passing = skip + (!turns && now_.clock % set_.tick == 0 ? 1 : 0);
    now_.sleep && !now_.slept ? now_.debt.charge(budget()) : now_.debt.repay(passing);
    now_.slept |= now_.sleep;
    const bool due = !turns && decided() && now_.clock > Agent::kDecidedAt &&
                     now_.choice.timeout != kNoTimeout && now_.ticks >= now_.timeout;
    now_.sleep = due && (now_.sleep || !held_);
    if (due && !now_.sleep) now_.timeout = now_.ticks;
    if (now_.idle && now_.clock + 1 == Agent::kDecidedAt) now_.winner = now_.choice.winner;
    if (now_.idle && now_.clock == Agent::kDecidedAt) {
      const Ticks own = now_.choice.timeout == kNoTimeout ? kBreakEven : now_.choice.timeout;
      now_.timeout = std::max(own, least_);
    }
    if (now_.step == kLastStep - 1) finish_update();
    now_.step = std::min(now_.step + 1, kNoStep);

    if (!turns) {
      now_.ticks = std::min(now_.ticks + passing, kMaxTicks);
      ++now_.clock;
      return;
    }
    if (now_.idle) {
      now_.idle_ticks = now_.ticks;
      // Software sees the lesson only when the update is over.
      now_.lesson = Agent(now_.agent).observe(now_.busy_ticks, now_.idle_ticks);
      now_.step = 0;
    } else {
      now_.busy_ticks = now_.ticks;
      now_.choice = now_.agent.choose(now_.busy_ticks);
      now_.slept = false;
    }
    now_.idle = !now_.idle;
    now_.ticks = 0;
    now_.clock = 1;
  }

  void finish_update() {
    const auto cost = [&](Ticks timeout) {
      return timeout_cost(timeout, now_.idle_ticks + 1, kBreakEven);
    };
    const std::array<std::uint32_t, 7> amounts = {cost(kBreakEven),
                                                  cost(0),
                                                  cost(now_.choice.adaptive),
                                                  cost(kNoTimeout),
                                                  cost(now_.slept ? now_.timeout : kNoTimeout),
                                                  1,
                                                  now_.slept};
    for (std::size_t at = 0; at < amounts.size(); ++at) {
      totals_[at] += std::min(amounts[at], UINT32_MAX - totals_[at]);
    }
    now_.agent.observe(now_.busy_ticks, now_.idle_ticks);
    if (!Agent::kForecasts) now_.winner = now_.agent.choose(0).winner;
  }

  bool write(std::uint32_t offset, std::uint32_t data) {
    const bool fits = data <= POISE_POWER_MOST_VALUE;
    if (offset == POISE_POWER_CONTROL) {
      set_.enabled = (data & POISE_POWER_CONTROL_ENABLE) != 0 || (set_.enabled && (data & 4) != 0);
      if ((data & 2) != 0) totals_ = {};
    } else if (offset == POISE_POWER_TICK && fits && data >= POISE_POWER_LEAST_TICK &&
               !set_.enabled) {
      set_.tick = data;
    } else if (offset == POISE_POWER_MIN_TIMEOUT && fits) {
      set_.min_timeout = data;
    } else if (offset == POISE_POWER_BUDGET && fits && !set_.enabled) {
      set_.budget = data;
    } else {
      return false;
    }
    return true;
  }

  [[nodiscard]] std::uint32_t read(std::uint32_t offset) const {
    constexpr std::uint32_t kFirstQ = POISE_POWER_Q(0, 0);
    if (offset >= kFirstQ) return now_.agent.q_value((offset - kFirstQ) / 4);
    const std::initializer_list<std::pair<std::uint32_t, std::uint32_t>> registers = {
        {POISE_POWER_ID, Agent::kId},
        {POISE_POWER_CONTROL, set_.enabled ? POISE_POWER_CONTROL_ENABLE : 0},
        {POISE_POWER_TICK, set_.tick},
        {POISE_POWER_MIN_TIMEOUT, set_.min_timeout},
        {POISE_POWER_STATUS, now_.winner << 8 | (now_.idle ? POISE_POWER_STATUS_IDLE : 0) |
                                 (decided() ? POISE_POWER_STATUS_DECIDED : 0) |
                                 (now_.sleep ? POISE_POWER_STATUS_SLEEP : 0) |
                                 (held_ ? POISE_POWER_STATUS_HELD : 0)},
        {POISE_POWER_TIMEOUT, now_.timeout},
        {POISE_POWER_REWARD, now_.agent.reward()},
        {POISE_POWER_BUDGET, set_.budget},
        {POISE_POWER_ENERGY_TIMEOUT, totals_[0]},
        {POISE_POWER_ENERGY_GREEDY, totals_[1]},
        {POISE_POWER_ENERGY_ADAPTIVE, totals_[2]},
        {POISE_POWER_ENERGY_ALWAYS_ON, totals_[3]},
        {POISE_POWER_ENERGY_ACTUAL, totals_[4]},
        {POISE_POWER_PERIODS, totals_[5]},
        {POISE_POWER_SLEEPS, totals_[6]}};
    for (const auto& [at, value] : registers) {
      if (at == offset) return value;
    }
    return 0;
  }

  fmt::ostream& events_;
  Settings at_reset_;
  Settings set_;
  Ticks least_;  ///< It and `held_` follow the debt a clock later.
  bool held_ = false;
  Running now_;
  std::array<std::uint32_t, 7> totals_{};
  std::optional<Transfer> transfer_;
  Phase phase_ = Phase::kSetup;
  std::uint64_t clock_ = 0;
  std::uint64_t periods_ = 0;
  std::uint64_t decisions_ = 0;
  bool sampled_ = true;
  bool busy_ = true;
  bool shown_sleep_ = false;
  bool refused_ = false;
};

}  // namespace poise::power::rtl

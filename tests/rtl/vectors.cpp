// Writes STEM.script and STEM.events for the benches, and prints a summary as JSON.
//
//     rtl_vectors STEM learn|sarsa corners
//     rtl_vectors STEM learn|sarsa alone RESET_TICK RESET_MIN_TIMEOUT RESET_BUDGET
//     rtl_vectors STEM learn|sarsa holds IDLE_CLOCKS BUSY_CLOCKS IDLE_CLOCKS...
//     rtl_vectors STEM learn|sarsa pins|periods SEED COUNT
//     rtl_vectors STEM learn|sarsa timeline TICK MIN_TIMEOUT BUDGET CLOCK_HZ FILE
#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "poise/core/random.hpp"
#include "rtl/driver.hpp"
#include "support/json.hpp"

namespace poise::power::rtl {
namespace {

/// As likely to have any number of bits as any other, up to `bits`.
std::uint32_t any_size(Random& random, int bits) {
  return static_cast<std::uint32_t>(random.bits() >> 32 >> (32 - random.below(bits + 1)));
}

void refused_writes(auto& driver) {
  driver.read_all();
  for (const std::uint32_t value : {0U, 3U, 4U, 0xFFFFFFU, 0x1000004U, 0x80000004U}) {
    for (const std::uint32_t offset :
         {POISE_POWER_TICK, POISE_POWER_MIN_TIMEOUT, POISE_POWER_BUDGET, POISE_POWER_ID,
          POISE_POWER_PERIODS, POISE_POWER_Q(0, 1)}) {
      driver.write(offset, value);
      driver.begin({.offset = offset});
    }
  }
  driver.start();
  driver.write(POISE_POWER_TICK, 100);
  driver.write(POISE_POWER_BUDGET, 100);
  driver.read_all();
}

/// Gaps of every length that ends at another stage of a decision, and work of every length that
/// ends at another step of an update.
void interruptions(auto& driver) {
  driver.start(POISE_POWER_LEAST_TICK);
  for (int clocks = 1; clocks < 262; clocks += clocks < 16 || clocks > 205 ? 1 : 38) {
    driver.hold(true, 1 + clocks % 15);
    driver.hold(false, 400);
    driver.hold(true, 13);
    driver.hold(false, clocks);
  }
  for (int toggle = 0; toggle < 100; ++toggle) driver.hold(toggle % 2 == 0, 1);
  for (const bool level : {false, true}) {
    driver.hold(level, 20);
    driver.glitch();
  }
  driver.read_all();
}

/// A read, a clear and a stop that each arrive at every step of an update.
void transfers_in_updates(auto& driver) {
  constexpr std::uint32_t kClear = POISE_POWER_CONTROL_ENABLE | POISE_POWER_CONTROL_CLEAR;
  for (int clocks = 0; clocks < 15; ++clocks) {
    driver.start();
    for (const Transfer& transfer :
         {Transfer{.offset = POISE_POWER_ENERGY_GREEDY},
          Transfer{true, POISE_POWER_CONTROL, kClear}, Transfer{true, POISE_POWER_CONTROL, 0}}) {
      driver.period(0, 5000);
      driver.hold(true, clocks);
      driver.begin(transfer);
      driver.hold(true, 20);
      driver.begin({.offset = POISE_POWER_ENERGY_ACTUAL});
    }
  }
}

/// Every value of CONTROL's three bits, written to a running block and to a stopped one.
void controls(auto& driver) {
  for (std::uint32_t bits = 0; bits < 16; ++bits) {
    driver.start();
    driver.period(0, 9000);
    driver.hold(true, 20);
    if (bits >= 8) driver.write(POISE_POWER_CONTROL, 0);
    driver.write(POISE_POWER_CONTROL, bits % 8);
    for (const std::uint32_t offset :
         {POISE_POWER_CONTROL, POISE_POWER_REWARD, POISE_POWER_PERIODS}) {
      driver.begin({.offset = offset});
    }
  }
}

/// Debts that reach each limit, with the minimum timeout at both ends of its range.
void budgets(auto& driver) {
  for (const int limit_log : {0, 7, 12, 18, 19, 31}) {
    const SleepBudget budget{std::min<std::int64_t>(3000LL << limit_log >> 9, (1 << 19) - 1),
                             limit_log};
    driver.start(POISE_POWER_MOST_VALUE, limit_log == 18 ? kMaxTicks - 100 : 10, budget.word());
    for (int period = 0; period < 6; ++period) {
      driver.hold_until(true, [&] { return !driver.block().idle(); });
      driver.hold_until(false, [&] { return driver.block().decided(); });
      driver.hold(false, 2);
      driver.begin({.offset = POISE_POWER_STATUS});
      const Ticks timeout = std::min(driver.block().sleeps_at(), kMaxTicks);
      for (const Ticks ticks : {timeout - std::min(timeout, 1U), 1U}) {
        driver.skip(ticks);
        driver.hold(false, 4);
      }
    }
    driver.hold(true, 20);
    driver.read_all();
  }
}

/// A reset at each step of an update, and at stages of a decision.
void resets(auto& driver) {
  for (int clocks = 0; clocks < 24; ++clocks) {
    driver.start();
    for (const Ticks length : {700U, 9000U}) driver.period(5, length);
    driver.hold(true, std::min(clocks, 16));
    driver.hold(false, std::max(clocks - 16, 0) * 34);
    driver.reset();
    if (clocks % 4 == 0) driver.read_all();
    // Without a clear, so that anything left by the reset shows.
    driver.write(POISE_POWER_CONTROL, POISE_POWER_CONTROL_ENABLE);
    driver.begin({.offset = POISE_POWER_ENERGY_TIMEOUT});
    driver.period(0, 3000);
    driver.hold(true, 20);
    driver.begin({.offset = POISE_POWER_ENERGY_ALWAYS_ON});
  }
}

void boundaries(auto& driver) {
  driver.start(POISE_POWER_MOST_VALUE, 300);
  for (const Ticks edge : {64U, 96U, 300U, 512U, 4096U, 6144U, 16384U, 32768U, 65536U}) {
    for (const Ticks length : {edge - 1, edge, edge + 1}) driver.period(edge, length);
  }
  // Each period ends just after the timeout, until the guard steps in; then it earns its fill.
  driver.start();
  for (int period = 0; period < 60; ++period) {
    driver.hold_until(true, [&] { return !driver.block().idle(); });
    driver.hold_until(false, [&] { return driver.block().decided(); });
    driver.skip(std::min(driver.block().timeout(), 5 * kBreakEven));
    if (period % 12 == 0) driver.period(0, 20'000);
  }
  for (int period = 0; period < 80; ++period) driver.period(0, 20'000);
  driver.start(65'537);
  driver.hold(false, 65'600);
  driver.hold(true, 20);
  driver.read_all();
}

void saturation(auto& driver) {
  driver.start(POISE_POWER_LEAST_TICK, kMaxTicks);
  // A week, for a break-even of a second.
  driver.period(kMaxTicks, 100);
  for (int part = 0; part <= 7 * 86'400 / 4096; ++part) driver.skip(kMaxTicks - 1);
  driver.hold(false, 20);
  driver.start(POISE_POWER_MOST_VALUE, kMaxTicks);
  for (int period = 0; period < 260; ++period) driver.period(kMaxTicks, kMaxTicks);
  for (int period = 0; period < 4200; ++period) driver.period(0, period % 700 == 0 ? 100 : 1);
  for (int period = 0; period < 3; ++period) driver.period(0, 600);
  driver.hold(true, 20);
  driver.read_all();
}

/// No skipping: the pins move at random, and the bus with them.
void random_pins(auto& driver, Random random, int count) {
  for (int period = 0; period < count; ++period) {
    if (period % 400 == 0) {
      if (random.below(2) == 0) driver.reset();
      const SleepBudget budget{any_size(random, 11), static_cast<int>(random.below(12))};
      driver.start(POISE_POWER_LEAST_TICK + random.below(3), 0, budget.word());
    }
    for (const bool level : {true, false}) {
      const std::uint32_t dice = random.below(100);
      if (dice < 30) driver.begin({.offset = 4 * random.below(dice < 20 ? 16 : 64)});
      if (dice == 30) driver.write(POISE_POWER_MIN_TIMEOUT, any_size(random, 9));
      if (dice == 31) driver.write(POISE_POWER_CONTROL, POISE_POWER_CONTROL_CLEAR);
      if (dice == 32) driver.glitch();
      driver.hold(level, 1 + any_size(random, level ? 7 : dice > 97 ? 16 : 11));
    }
  }
}

/// Workloads that each last a while: a pattern with some jitter, among bursts of short gaps.
void random_periods(auto& driver, Random random, int count) {
  driver.start();
  while (count > 0) {
    std::vector<Ticks> pattern(1 + random.below(6));
    for (Ticks& length : pattern) length = 64 + any_size(random, random.below(8) == 0 ? 23 : 15);
    const int jitter = static_cast<int>(random.below(12));
    const int burst = static_cast<int>(random.below(7));
    for (auto round = 10 + random.below(300); round-- > 0 && count > 0; --count) {
      for (auto gap = any_size(random, burst + 2); gap-- > 0; --count) {
        driver.period(any_size(random, 4), any_size(random, 6));
      }
      driver.period(any_size(random, 2 * jitter),
                    pattern[round % pattern.size()] + any_size(random, jitter));
    }
    driver.read_all();
  }
}

/// Gives the block the periods of a --timeline file, and throws unless its timeouts are the file's.
/// Returns how often it slept.
int replay(auto& driver, Nanos tick, const std::string& path) {
  const auto ticks_in = [&](Nanos time) { return std::max<Nanos>(time - 1, 0) / tick; };
  std::ifstream file(path);
  std::string row;
  std::getline(file, row);
  int sleeps = 0;
  for (Nanos busy_since = 0; std::getline(file, row);) {
    // From the end, since the trace's name may hold a comma.
    const auto time = [&](int from_last) {
      std::size_t comma = row.size();
      while (from_last-- >= 0) comma = row.rfind(',', comma - 1);
      return row[comma + 1] == ',' ? kNever : to_nanos(std::stod(row.substr(comma + 1)));
    };
    const Nanos start = time(5);
    const Nanos length = time(4);
    const auto timeout = driver.timed_period(ticks_in(start - busy_since), ticks_in(length));
    busy_since = start + length;
    if (timeout && (*timeout == kNoTimeout ? kNever : *timeout * tick) != time(3)) {
      throw std::runtime_error(fmt::format("the block waits {} ticks in {}", *timeout, row));
    }
    sleeps += driver.block().asleep() ? 1 : 0;
  }
  return sleeps;
}

template <class Agent>
Json write_vectors(const std::vector<std::string>& arguments) {
  const std::string& scenario = arguments.at(2);
  const auto number = [&](int at) {
    return static_cast<std::uint32_t>(std::stoul(arguments.at(at)));
  };
  Driver<Agent> driver(arguments.at(0), scenario == "alone"
                                            ? Settings{true, number(3), number(4), number(5)}
                                            : Settings{});
  Json summary;
  if (scenario == "corners") {
    refused_writes(driver);
    boundaries(driver);
    interruptions(driver);
    transfers_in_updates(driver);
    controls(driver);
    budgets(driver);
    resets(driver);
    saturation(driver);
  } else if (scenario == "timeline") {
    driver.start(number(3), number(4), number(5));
    const Nanos tick = to_nanos(number(3) / std::stod(arguments.at(6)));
    summary["sleeps"] = replay(driver, tick, arguments.at(7));
  } else if (scenario == "alone") {
    for (const bool level : {false, true, false}) driver.hold(level, 30'000);
    driver.reset();
    driver.hold(false, 30'000);
  } else if (scenario == "holds") {
    driver.start(POISE_POWER_LEAST_TICK);
    for (int at = 3; at < std::ssize(arguments); ++at) driver.hold(at % 2 == 0, number(at));
  } else {
    const Random random = Random::from(number(3));
    const auto count = static_cast<int>(number(4));
    scenario == "pins" ? random_pins(driver, random, count) : random_periods(driver, random, count);
  }
  driver.hold(true, 20);
  driver.read_all();
  summary["periods"] = driver.block().periods();
  summary["decisions"] = driver.block().decisions();
  return summary;
}

}  // namespace
}  // namespace poise::power::rtl

int main(int count, char** values) try {
  using namespace poise::power::rtl;
  const std::vector<std::string> arguments(values + 1, values + count);
  const bool learns = arguments.at(1) == "learn";
  fmt::print("{}", poise::json_text(learns ? write_vectors<LearnAgent>(arguments)
                                           : write_vectors<SarsaAgent>(arguments)));
} catch (const std::exception& error) {
  fmt::print(stderr, "rtl_vectors: {}\n", error.what());
  return 1;
}

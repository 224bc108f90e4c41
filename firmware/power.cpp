// The power learner decides when a radio sleeps, between bursts of packets. It uses no float.
#include "board/board.hpp"
#include "poise/core/random.hpp"
#include "poise/power/learn.hpp"
#include "poise/power/manager.hpp"

namespace {

using namespace poise::power;

constexpr State kRadio[] = {{.power_w = 0.9}, {.power_w = 0, .wake_s = 0.3, .wake_j = 0.9}};
constexpr Ladder kLadder = make_ladder(kRadio);
constexpr Nanos kMillisecond = kSecond / 1000;

Manager<Learn> manager(kLadder);

}  // namespace

bool board::run() {
  constexpr int kPeriods = 2000;
  constexpr int kBurst = 4;
  constexpr Nanos kBreakEven = kLadder.steps[0].break_even;
  poise::Random random;
  Tally tally;
  // Energy, as time awake.
  Nanos learned = 0;
  Nanos fixed = 0;
  Nanos least = 0;
  Nanos now = 0;
  for (int period = 1; period <= kPeriods; ++period) {
    const Nanos idle =
        kMillisecond * (period % kBurst == 0 ? 3000 + random.below(7000) : 50 + random.below(200));
    Nanos timeout = 0;
    tally.count([&] {
      timeout = manager.plan(now)[0];
      if (timeout < idle) manager.took_step(0, now + timeout);
      manager.observe(now, idle);
    });
    tally.end_step();
    learned += timeout_cost(timeout, idle, kBreakEven);
    fixed += timeout_cost(kBreakEven, idle, kBreakEven);
    least += std::min(idle, kBreakEven);
    now += idle + 10 * kMillisecond;
  }
  report("learner_cost_ms", learned / kMillisecond);
  report("timeout_cost_ms", fixed / kMillisecond);
  report("oracle_cost_ms", least / kMillisecond);
  tally.report();
  return learned < fixed;
}

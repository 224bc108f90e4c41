#include "power/hindsight.hpp"

#include <algorithm>

#include "poise/power/rules.hpp"

namespace poise::power {
namespace {

/// The best timeout is 0 or the length of some idle period, which it then just sits out.
Nanos best_in_hindsight(const TimeHistogram& idle, Nanos break_even) {
  auto outlasting = static_cast<double>(idle.sum().count);
  double ended_cost = 0;
  double least_cost = outlasting * static_cast<double>(break_even);
  Nanos best = 0;
  for (const TimeHistogram::Bin& bin : idle.bins()) {
    if (bin.count == 0) continue;
    ended_cost += bin.total;
    outlasting -= static_cast<double>(bin.count);
    const double cost = ended_cost + outlasting * static_cast<double>(bin.longest + break_even);
    if (cost >= least_cost) continue;
    least_cost = cost;
    best = outlasting > 0 ? bin.longest : kNever;
  }
  return best;
}

}  // namespace

std::vector<Plan> timeouts_worth_trying(const Ladder& ladder, const TimeHistogram& idle,
                                        std::optional<Nanos> users_timeout) {
  Plan best{};
  for (int step = 0; step < ladder.count; ++step) {
    best[step] = best_in_hindsight(idle, ladder.steps[step].break_even);
  }
  const Plan break_evens = FixedTimeouts::at_break_even(ladder).timeouts;
  std::vector<Plan> plans = {best, break_evens, FixedTimeouts::after(0).timeouts,
                             FixedTimeouts::after(kNever).timeouts};
  if (users_timeout) plans.push_back(FixedTimeouts::after(*users_timeout).timeouts);

  // Requests that wait are served together, which favours shorter timeouts.
  for (int step = 0; step < ladder.count; ++step) {
    for (const Nanos divisor : {2, 4, 16, 64}) {
      plans.push_back(best);
      plans.back()[step] = std::min(best[step], break_evens[step]) / divisor;
    }
  }
  // A budget favours longer ones.
  if (ladder.has_budget()) {
    const Nanos longest = std::min(idle.sum().longest, 4 * ladder.cycle_spacing());
    Nanos least = std::max(break_evens[ladder.first_wearing] / 8, ladder.cycle_spacing() / 1024);
    for (; least < longest; least += least / 8 + 1) {
      plans.push_back(best);
      for (int step = ladder.first_wearing; step < ladder.count; ++step) {
        plans.back()[step] = std::max(best[step], least);
      }
    }
  }
  return plans;
}

}  // namespace poise::power

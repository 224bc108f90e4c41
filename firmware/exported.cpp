// Checks what `poise export --name policy` wrote, and balances the rig with it.
#include "board/board.hpp"
#include "policy.h"
#include "rig_trials.hpp"

#ifndef STARTS
#define STARTS 5
#endif
#ifndef STEPS
#define STEPS 3000
#endif

bool board::run() {
  const int failures = policy_self_check();
  report("self_check_failures", failures);

  Tally tally;
  const auto act = [&](const float* observation) {
    int action = 0;
    tally.count([&] { action = policy_act(observation); });
    tally.end_step();
    return action;
  };
  int held = 0;
  for (int start = 0; start < STARTS; ++start) {
    const poise::Random random = poise::random_for(0, poise::Stream::kEvaluation, start);
    held += firmware::holds(poise::Rig(), random, STEPS, act) ? 1 : 0;
  }
  report("starts_held", held);
  tally.report();
  return failures == 0 && 100 * held >= 99 * STARTS;
}

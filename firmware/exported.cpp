// Checks what `poise export` wrote, and balances with it the rig that its header describes.
// The Makefile defines HEADER, and NAMED and MACRO, which put the export's name before a word.
#include HEADER

#if !MACRO(RIG_STEPS)
#error "This export describes no rig: it is for another task, or must be exported again."
#else

#include "board/board.hpp"
#include "rig_trials.hpp"

#ifndef STARTS
#define STARTS 5
#endif
#ifndef STEPS
#define STEPS MACRO(RIG_STEPS)
#endif

namespace {

static_assert(STARTS > 0, "STARTS must be at least 1");
constexpr poise::RigSettings kRig = MACRO(RIG);

/// Calls the export as firmware would, for one episode. If the rig has position sensors alone, it
/// takes no velocity from the simulator, and an integer export gets no floats.
class Controller {
 public:
  explicit Controller(board::Tally& tally) : tally_(tally) {
#if MACRO(STATE_BYTES)
    NAMED(reset)(&state_);
#endif
  }

  int operator()(const float* simulated) {
    int action = 0;
#if MACRO(ESTIMATES_VELOCITIES)
    const Reading angle = reading(simulated[0]);
    const Reading position = reading(simulated[2]);
    if (!started_) tracked_ = {angle, 0, position, 0};
    started_ = true;
    tally_.count([&] { action = track_and_decide(angle, position); });
#else
    tally_.count([&] { action = decide(simulated); });
#endif
    tally_.end_step();
    return action;
  }

 private:
#if MACRO(STATE_BYTES)
  int decide(const float* observation) { return NAMED(step)(&state_, observation); }
  using State = NAMED(state);
  State state_;
#else
  static int decide(const float* observation) { return NAMED(act)(observation); }
#endif

#if MACRO(ESTIMATES_VELOCITIES)
#if MACRO(INTEGER)
  using Reading = std::int32_t;
  static Reading reading(float value) {
    return static_cast<Reading>(poise::math::round(1e6F * value));
  }

  int track_and_decide(Reading angle_urad, Reading position_um) {
    std::int32_t observation[MACRO(OBSERVATIONS)];
    NAMED(track_fixed)(tracked_.data(), angle_urad, position_um, observation);
#if MACRO(STATE_BYTES)
    return NAMED(step_fixed)(&state_, observation);
#else
    return NAMED(act_fixed)(observation);
#endif
  }
#else
  using Reading = float;
  static Reading reading(float value) { return value; }

  int track_and_decide(Reading angle, Reading position) {
    NAMED(track)(tracked_.data(), angle, position);
    return decide(tracked_.data());
  }
#endif
  std::array<Reading, MACRO(OBSERVATIONS)> tracked_{};
  bool started_ = false;
#endif

  board::Tally& tally_;
};

}  // namespace

bool board::run() {
  const int failures = NAMED(self_check)();
  report("self_check_failures", failures);

  Tally tally;
  int held = 0;
  for (int start = 0; start < STARTS; ++start) {
    const poise::Random random = poise::random_for(0, poise::Stream::kEvaluation, start);
    held += firmware::holds(poise::Rig(kRig), random, STEPS, Controller(tally)) ? 1 : 0;
  }
  report("starts", STARTS);
  report("starts_held", held);
  tally.report();
  return failures == 0 && 100 * held >= 99 * STARTS;
}

#endif

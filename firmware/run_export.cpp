// Runs the RunExport sketch against stand-ins for Arduino.h's pins, with the simulator behind them.
#include <math.h>

#include <array>

#include "board/board.hpp"
#include "poise/core/streams.hpp"
#include "poise/env/episode.hpp"
#include "poise/env/rig.hpp"

namespace {

enum { LOW, HIGH, OUTPUT, INPUT_PULLUP, CHANGE };

std::array<int, 16> levels;
std::array<void (*)(), 16> handlers;
std::uint32_t now_us = UINT32_MAX - 1'000'000;  // The clock wraps during the run.

void pinMode(int /*pin*/, int /*mode*/) {}
int digitalRead(int pin) { return levels[pin]; }
void digitalWrite(int pin, int level) { levels[pin] = level; }
void analogWrite(int pin, int duty) { levels[pin] = duty; }
int digitalPinToInterrupt(int pin) { return pin; }
void attachInterrupt(int pin, void (*handler)(), int /*edges*/) { handlers[pin] = handler; }
void noInterrupts() {}
void interrupts() {}
std::uint32_t micros() { return now_us; }

}  // namespace

// This comes first, in case the sketch's folder holds another export.
#include HEADER
// The sketch itself.
#include "arduino/examples/RunExport/RunExport.ino"

namespace {

constexpr poise::RigSettings kRig = POLE_RIG;
constexpr poise::Rig rig(kRig);

/// An encoder's shaft, which sets its two lines.
struct Shaft {
  const int* pins;
  float resolution;
  int counts = 0;

  void jump(int by) {
    counts += by;
    levels[pins[0]] = (counts + 1) >> 1 & 1;
    levels[pins[1]] = counts >> 1 & 1;
    handlers[pins[0]]();
  }

  void turn_to(float value) {
    const auto target = static_cast<int>(poise::math::round(value / resolution));
    while (counts != target) jump(counts < target ? 1 : -1);
  }
};

/// The sketch, freshly reset, on a rig whose pole hangs.
struct Bench {
  Shaft pivot = {anglePins, kRig.angle_resolution_rad.low};
  Shaft pulley = {positionPins, kRig.position_resolution_m.low};

  Bench() {
    levels = {};
    angleEncoder = {anglePins, 0, false, 0};
    positionEncoder = {positionPins, 0, false, 0};
    mode = kWaiting;
    std::ranges::fill(observation, 0.0F);
    setup();
  }

  /// Lets a period pass, and gives the duty from -255 to 255.
  int step(float angle, float position) {
    pivot.turn_to(angle - poise::math::kPi);
    pulley.turn_to(position);
    for (int half = 0; half < 2; ++half) {
      now_us += POLE_PERIOD_US / 2;
      loop();
    }
    return levels[directionPin] == HIGH ? -levels[pwmPin] : levels[pwmPin];
  }

  /// Raises the pole until it is all but upright. Returns whether the motor stayed off.
  bool raise() {
    bool off = true;
    for (float angle = 3; angle > 1.2F * startAngleRad; angle *= 0.95F) off &= step(angle, 0) == 0;
    return off;
  }
};

int steps_held() {
  Bench bench;
  if (!bench.raise()) return 0;
  poise::Episode<poise::Rig> episode;
  episode.start(rig, poise::random_for(0, poise::Stream::kEvaluation, 0));
  for (;;) {
    const int duty = bench.step(episode.observation()[0], episode.observation()[2]);
    if (mode != kBalancing) return episode.steps();
    const float share = duty / 255.0F * fullDutyForceN / kRig.force_n.middle();
    const auto action = static_cast<int>(poise::math::round((share + 1) / 2 * (rig.actions() - 1)));
    if (episode.step(rig, {POLE_RIG_STEPS}, action).ends_episode()) return episode.steps();
  }
}

/// Whether the motor, which ran before `fault`, stops in the same period and stays off.
template <class Fault>
bool stops_after(const Fault& fault) {
  Bench bench;
  bench.raise();
  bench.step(0, 0);
  const bool ran = bench.step(0.2F, 0) != 0;
  return ran && fault(bench) == 0 && bench.step(0, 0) == 0 && bench.step(0.2F, 0) == 0;
}

}  // namespace

bool board::run() {
  const int held = steps_held();
  report("steps_held", held);
  const auto skip = [](Shaft Bench::*shaft) {
    return [shaft](Bench& bench) {
      (bench.*shaft).jump(2);
      return bench.step(0.2F, 0);
    };
  };
  const std::array stopped = {stops_after(skip(&Bench::pivot)), stops_after(skip(&Bench::pulley)),
                              stops_after([](Bench& bench) { return bench.step(-0.5F, 0); }),
                              stops_after([](Bench& bench) { return bench.step(0.2F, 0.29F); }),
                              stops_after([](Bench& bench) {
                                now_us += 2 * POLE_PERIOD_US;
                                return bench.step(0.2F, 0);
                              })};
  const auto stops = std::ranges::count(stopped, true);
  report("faults_that_stopped_it", stops);
  return held == POLE_RIG_STEPS && stops == std::ssize(stopped);
}

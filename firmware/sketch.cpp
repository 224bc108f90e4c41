// Runs the Arduino sketch against a stand-in for the little of Arduino.h that it uses.
#include "board/board.hpp"

namespace {

int longest = 0;

struct {
  void begin(long /*baud*/) {}
  void print(const char* /*text*/) {}
  void println(const char* /*text*/) {}
  void println(int steps) { longest = std::max(longest, steps); }
} Serial;

void delay(unsigned long /*milliseconds*/) { __builtin_trap(); }

}  // namespace

#define abs(x) ((x) > 0 ? (x) : -(x))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define min(a, b) ((a) < (b) ? (a) : (b))
#define round(x) ((x) >= 0 ? (long)((x) + 0.5) : (long)((x)-0.5))

#include "arduino/examples/Balance/Balance.ino"

bool board::run() {
  setup();
  for (int step = 0; step < 10'000 && longest < attempt.time_limit; ++step) loop();
  report("inputs", std::ssize(ranges));
  report("arena_bytes", static_cast<std::int64_t>(arena.bytes_needed()));
  report("steps", learner.exploration().steps());
  report("longest_episode", longest);
  return longest == attempt.time_limit;
}

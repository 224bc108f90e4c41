#pragma once

#include <algorithm>
#include <cstdint>

/// All that the images need from their board, which is QEMU's mps2-an386 or mps2-an385
/// (mps2.cpp) or else a desktop (host.cpp).
namespace board {

/// Each image defines this. It returns whether it did its job, which becomes QEMU's exit status.
bool run();

void print(const char* text);

/// Prints a line "key value".
void report(const char* key, std::int64_t value);

/// A reading of the timer, which under `-icount shift=7` runs by the instruction.
std::uint32_t ticks();

/// Counts the instructions of one kind of step. They say nothing of cycles, time or energy.
class Tally {
 public:
  /// Adds the instructions of `work`, and the few that call it, to the present step.
  template <class Work>
  void count(const Work& work) {
    const std::uint32_t start = ticks();
    asm volatile("" ::: "memory");
    work();
    asm volatile("" ::: "memory");
    const std::uint64_t elapsed = ticks() - start;
    // An instruction takes 128 ns and a tick 40.
    step_ += static_cast<std::int64_t>((elapsed * 40 + 64) / 128);
  }

  void end_step() {
    total_ += step_;
    most_ = std::max(most_, step_);
    ++steps_;
    step_ = 0;
  }

  [[nodiscard]] std::int64_t most() const { return most_; }

  void report() const {
    board::report("mean_instructions", total_ / std::max<std::int64_t>(steps_, 1));
    board::report("most_instructions", most_);
  }

 private:
  std::int64_t step_ = 0;
  std::int64_t steps_ = 0;
  std::int64_t total_ = 0;
  std::int64_t most_ = 0;
};

}  // namespace board

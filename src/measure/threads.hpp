#pragma once

#include <pthread.h>

#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

namespace poise::measure {

using Clock = std::chrono::steady_clock;

inline Clock::duration to_duration(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Blocks signals in the calling thread while it lives.
class BlockedSignals {
 public:
  explicit BlockedSignals(const sigset_t& signals) {
    pthread_sigmask(SIG_BLOCK, &signals, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  [[nodiscard]] const sigset_t& before() const { return before_; }

 private:
  sigset_t before_{};
};

/// A thread that takes no signals, which are the program's own business.
template <class Function>
std::thread background_thread(Function function) {
  sigset_t all;
  sigfillset(&all);
  const BlockedSignals inherited(all);
  return std::thread(std::move(function));
}

}  // namespace poise::measure

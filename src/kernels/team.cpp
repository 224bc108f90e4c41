#include "kernels/team.hpp"

#include <sched.h>

#include <chrono>

namespace poise {

int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

Team::Team(int size) : size_(size) {
  for (int rank = 1; rank < size; ++rank) {
    helpers_.emplace_back([this, rank] {
      for (sync(); call_ != nullptr; sync()) {
        call_(job_, rank);
        sync();
      }
    });
  }
}

Team::~Team() {
  call_ = nullptr;
  sync();
}

void Team::sync() {
  const std::uint32_t round = round_.load(std::memory_order_relaxed);
  if (arrived_.fetch_add(1, std::memory_order_acq_rel) == size_ - 1) {
    arrived_.store(0, std::memory_order_relaxed);
    round_.store(round + 1);
    round_.notify_all();
    return;
  }
  // Sleeping takes longer than most waits. Yielding lets a member that shares our core catch up.
  const auto sleep_at = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  do {
    for (int look = 0; look < 8000; ++look) {
      if (round_.load(std::memory_order_acquire) != round) return;
    }
    std::this_thread::yield();
  } while (std::chrono::steady_clock::now() < sleep_at);
  round_.wait(round);
}

}  // namespace poise

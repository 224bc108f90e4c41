#pragma once

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

namespace poise {

/// The cores that this process may run on.
int available_cores();

/// Threads that run one job together, for jobs of only microseconds. The caller is rank 0.
class Team {
 public:
  explicit Team(int size);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  [[nodiscard]] int size() const { return size_; }

  /// Calls job(rank) on every member, and returns when all have. The job must not throw.
  template <class Job>
  void run(const Job& job) {
    job_ = &job;
    call_ = [](const void* erased, int rank) { (*static_cast<const Job*>(erased))(rank); };
    sync();
    job(0);
    sync();
  }

  /// Waits until every member has called it.
  void sync();

 private:
  int size_;
  const void* job_ = nullptr;
  void (*call_)(const void*, int) = nullptr;
  alignas(64) std::atomic<int> arrived_ = 0;
  std::atomic<std::uint32_t> round_ = 0;
  alignas(64) std::vector<std::jthread> helpers_;
};

}  // namespace poise

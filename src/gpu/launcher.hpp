#pragma once

#include <condition_variable>
#include <cstddef>
#include <future>
#include <memory>
#include <mutex>
#include <vector>

#include "gpu/device.hpp"
#include "gpu/job.hpp"

namespace poise::gpu {

/// Gathers the jobs of many threads into one launch. So each member of a sweep keeps the ordinary
/// Trainer on a thread of its own, and members need not be alike or keep in step.
class Launcher {
 public:
  explicit Launcher(Device& device) : device_(device) {}

  /// Counts agents in and out, so that a launch need not wait once it has a job from each.
  void enrol(int change);

  /// If the launch fails, this throws on every thread that had a job in it.
  Report run(const Job& job);

 private:
  struct Launch {
    std::vector<Job> jobs;
    std::vector<Report> reports;
    std::promise<void> outcome;
    std::shared_future<void> done = outcome.get_future();
  };

  void lead(Launch& launch, std::unique_lock<std::mutex>& lock);

  Device& device_;
  std::mutex mutex_;
  /// Only the thread with the first job of `next_` waits on it.
  std::condition_variable changed_;
  std::shared_ptr<Launch> next_ = std::make_shared<Launch>();
  int agents_ = 0;
  bool busy_ = false;
};

}  // namespace poise::gpu

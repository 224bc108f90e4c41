#include "gpu/launcher.hpp"

#include <chrono>

namespace poise::gpu {

void Launcher::enrol(int change) {
  const std::lock_guard lock(mutex_);
  agents_ += change;
  changed_.notify_one();
}

Report Launcher::run(const Job& job) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Launch> launch = next_;
  const std::shared_future<void> done = launch->done;
  const std::size_t place = launch->jobs.size();
  launch->jobs.push_back(job);
  if (place == 0) {
    lead(*launch, lock);
  } else if (std::ssize(launch->jobs) >= agents_) {
    changed_.notify_one();
  }
  lock.unlock();
  done.get();
  return launch->reports[place];
}

void Launcher::lead(Launch& launch, std::unique_lock<std::mutex>& lock) {
  changed_.wait(lock, [&] { return !busy_; });
  // An agent that is slow to come, as when it writes a checkpoint, takes the next launch.
  const auto all_here = [&] { return std::ssize(launch.jobs) >= agents_; };
  for (std::size_t seen = 0; seen < launch.jobs.size();) {
    seen = launch.jobs.size();
    changed_.wait_for(lock, std::chrono::milliseconds(1), all_here);
  }
  next_ = std::make_shared<Launch>();
  busy_ = true;
  lock.unlock();

  try {
    launch.reports.resize(launch.jobs.size());
    device_.run(launch.jobs, launch.reports);
    launch.outcome.set_value();
  } catch (...) {
    launch.outcome.set_exception(std::current_exception());
  }
  lock.lock();
  busy_ = false;
  changed_.notify_one();
}

}  // namespace poise::gpu

#include "measure/poller.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

namespace poise::measure {

struct Poller::Slot {
  std::shared_ptr<Sensor> sensor;
  std::size_t offset;
  std::vector<double> arrived;  ///< Not yet taken by a poll.
  Clock::time_point due;
  bool busy = false;
};

/// Outlives the poller for as long as a worker is stuck.
struct Poller::Shared {
  std::mutex mutex;
  std::condition_variable wanted;
  std::condition_variable done;
  std::vector<Slot> slots;
  std::size_t remaining = 0;  ///< Slots that this poll has yet to reach.
  int generation = 0;         ///< A worker of an earlier one ends when its read returns.
  bool reading = false;
  Clock::time_point read_began;
  Clock::time_point deadline = Clock::time_point::max();
};

Poller::Poller(double patience_s)
    : patience_(to_duration(patience_s)), shared_(std::make_shared<Shared>()) {}

Poller::~Poller() {
  if (!worker_.joinable()) return;
  std::unique_lock lock(shared_->mutex);
  ++shared_->generation;
  const bool stuck = shared_->reading;
  lock.unlock();
  shared_->wanted.notify_all();
  stuck ? worker_.detach() : worker_.join();
}

void Poller::add(std::shared_ptr<Sensor> sensor, std::size_t offset) {
  auto& slots = sensor->may_block ? shared_->slots : immediate_;
  slots.push_back({std::move(sensor), offset});
}

void Poller::restart() {
  for (const Slot& slot : immediate_) slot.sensor->restart();
  const std::lock_guard lock(shared_->mutex);
  shared_->deadline = Clock::time_point::max();
  for (Slot& slot : shared_->slots) {
    slot.arrived.clear();
    slot.due = {};
  }
}

void Poller::set_deadline(Clock::time_point deadline) {
  const std::lock_guard lock(shared_->mutex);
  shared_->deadline = deadline;
  shared_->done.notify_all();
}

void Poller::work(Shared& shared, int generation) {
  std::vector<double> values;
  std::unique_lock lock(shared.mutex);
  while (shared.generation == generation) {
    if (shared.remaining == 0) {
      shared.done.notify_all();
      shared.wanted.wait(lock);
      continue;
    }
    Slot& slot = shared.slots[shared.slots.size() - shared.remaining--];
    const Clock::time_point now = Clock::now();
    if (slot.busy || now < slot.due) continue;
    slot.due = now + to_duration(slot.sensor->rest_s);
    slot.busy = shared.reading = true;
    shared.read_began = now;
    lock.unlock();
    values.assign(slot.sensor->channels.size(), kNoReading);
    slot.sensor->read(values);
    lock.lock();
    slot.arrived = values;
    slot.busy = false;
    if (shared.generation == generation) shared.reading = false;
  }
}

void Poller::replace_worker() {
  if (worker_.joinable()) worker_.detach();
  shared_->reading = false;
  worker_ = background_thread(
      [shared = shared_, generation = ++shared_->generation] { work(*shared, generation); });
}

void Poller::poll(std::span<double> row) {
  for (const Slot& slot : immediate_)
    slot.sensor->read(row.subspan(slot.offset, slot.sensor->channels.size()));
  Shared& shared = *shared_;
  if (shared.slots.empty()) return;

  std::unique_lock lock(shared.mutex);
  shared.remaining = shared.slots.size();
  if (!worker_.joinable()) replace_worker();
  shared.wanted.notify_all();
  for (auto now = Clock::now(); (shared.remaining > 0 || shared.reading) && now < shared.deadline;
       now = Clock::now()) {
    if (shared.reading && now >= shared.read_began + patience_) replace_worker();
    shared.done.wait_until(
        lock, std::min(shared.deadline, (shared.reading ? shared.read_began : now) + patience_));
  }
  shared.remaining = 0;
  for (Slot& slot : shared.slots) {
    std::ranges::copy(slot.arrived, row.subspan(slot.offset).begin());
    slot.arrived.clear();
  }
}

}  // namespace poise::measure

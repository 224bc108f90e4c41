#pragma once

#include <memory>
#include <span>
#include <thread>
#include <vector>

#include "measure/sensor.hpp"
#include "measure/threads.hpp"

namespace poise::measure {

/// Reads sensors so that a dead one never stalls the rest. Those that may block are read in turn
/// by one worker thread. When a read outlasts the poller's patience, the worker is left behind in
/// it and a new one goes on; that sensor is passed over until its read returns.
class Poller {
 public:
  explicit Poller(double patience_s);
  Poller(const Poller&) = delete;
  Poller& operator=(const Poller&) = delete;
  ~Poller();

  /// Its values go at `offset` in the row. All are added before the first poll.
  void add(std::shared_ptr<Sensor> sensor, std::size_t offset);

  /// Forgets the readings and the deadline of an earlier measurement.
  void restart();

  /// Writes the readings that arrived. One thread at a time.
  void poll(std::span<double> row);

  /// No poll, running or to come, waits past `deadline`. Any thread may call this.
  void set_deadline(Clock::time_point deadline);

 private:
  struct Slot;
  struct Shared;
  static void work(Shared& shared, int generation);
  void replace_worker();

  Clock::duration patience_;
  std::vector<Slot> immediate_;
  std::shared_ptr<Shared> shared_;
  std::thread worker_;
};

}  // namespace poise::measure

#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <vector>

#include "measure/sensor.hpp"
#include "measure/sensors/sysfs.hpp"

namespace poise::measure {

/// The load (100 is one core) and resident memory of what is being measured.
class Process : public Sensor {
 public:
  Process();

  /// Exact, and counted from any moment in the past.
  [[nodiscard]] virtual double cpu_seconds() const = 0;
  [[nodiscard]] virtual std::uint64_t peak_memory_bytes() const = 0;

  void restart() override { cpu_before_ = kNoReading; }

 protected:
  /// The load since the last call; kNoReading if that is under `least_s` ago.
  double load_percent(double cpu_s, double least_s);

 private:
  std::chrono::steady_clock::time_point time_before_;
  double cpu_before_ = kNoReading;
};

class ThisProcess : public Process {
 public:
  void read(std::span<double> values) override;
  [[nodiscard]] double cpu_seconds() const override;
  [[nodiscard]] std::uint64_t peak_memory_bytes() const override;

 private:
  Attribute pages_{"/proc/self/statm"};
};

/// A command's processes: the one that was started and its descendants.
class ChildProcesses : public Process {
 public:
  void started(pid_t child) { child_ = child; }
  /// With what wait4() said of it.
  void ended(double cpu_s, std::uint64_t peak_bytes);

  void read(std::span<double> values) override;
  [[nodiscard]] double cpu_seconds() const override { return ended_cpu_s_; }
  [[nodiscard]] std::uint64_t peak_memory_bytes() const override { return peak_bytes_; }

 private:
  void find_family(pid_t child);

  std::atomic<pid_t> child_ = 0;
  std::atomic<double> ended_cpu_s_ = 0;
  std::uint64_t peak_bytes_ = 0;
  pid_t family_head_ = 0;
  int reads_ = 0;
  std::vector<Attribute> family_;
};

}  // namespace poise::measure

#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "measure/cost.hpp"

namespace poise::measure {

struct Machine;
class Process;

struct MeterOptions {
  double interval_s = 0.1;
  std::vector<std::string> rails;  ///< Those to add up; by default the best that there are.
  /// Count GPUs of every make. Leave it off for work on the CPU: NVML is slow to start, and an idle
  /// GPU is not part of that work. Naming a GPU in `rails` turns it on.
  bool gpus = false;
  double idle_s = 0;  ///< Measure idle power for this long first.
  std::optional<double> idle_power_w;
  bool repeat = false;      ///< For Meter::repeat().
  double repeat_for_s = 0;  ///< Repeat for at least this long, as for an outside meter's log.

  [[nodiscard]] bool repeats() const { return repeat || repeat_for_s > 0; }
};

/// Measures the machine and this process between start() and stop(), as often as wanted.
///
///     Meter meter({});
///     meter.start(run / "telemetry.csv");
///     train();
///     Cost cost = meter.stop();
///     cost.work = {.episodes = episodes, .steps = steps};
///     std::fputs(cost_text(cost_json(cost)).c_str(), stdout);
class Meter {
 public:
  /// Finds the sensors. Bad options throw InputError.
  explicit Meter(const MeterOptions& options);
  Meter(const MeterOptions& options, const Machine& machine, std::shared_ptr<Process> process);
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  ~Meter();

  /// Measures idle power if that was asked for and not yet done, as start() otherwise would.
  void measure_idle(const std::atomic<bool>& stop = false);

  /// Rows are written to `telemetry`, if given, as they are taken, so a crash keeps them.
  void start(const std::filesystem::path& telemetry = {});

  /// The cost so far, from a fresh reading of every sensor.
  Cost read();

  Cost stop();

  /// Measures `work` again and again, in batches that each span enough of the sensor's periods,
  /// until the batches agree. If `work` returns false, the whole batches so far are the result.
  Cost repeat(const std::function<bool()>& work, const std::filesystem::path& telemetry = {});

  /// stop(); but if the options ask for repeats, those of `work` replace this measurement.
  Cost stop_or_repeat(const std::function<bool()>& work);

 private:
  class Session;

  MeterOptions options_;
  std::filesystem::path telemetry_;
  std::unique_ptr<Session> session_;
};

}  // namespace poise::measure

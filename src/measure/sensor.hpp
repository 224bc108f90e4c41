#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "measure/channel.hpp"

namespace poise::measure {

/// Channels that are read together.
class Sensor {
 public:
  virtual ~Sensor() = default;

  /// Sets the values that it can; they arrive as kNoReading. It never throws for a failed read.
  virtual void read(std::span<double> values) = 0;

  /// Called as a measurement starts, on sensors that cannot block.
  virtual void restart() {}

  std::vector<Channel> channels;
  /// A read goes to a bus, firmware or driver that may be slow or never answer.
  bool may_block = true;
  /// Reads are costly, so leave this long between them.
  double rest_s = 0;
};

/// The sensors of one machine.
struct Machine {
  std::filesystem::path root;
  std::vector<std::shared_ptr<Sensor>> sensors;
  /// Sensors that are there but unusable: the cause and the remedy.
  std::vector<std::string> problems;

  [[nodiscard]] bool has_rail(Role role) const;
  void add_problem(std::string problem);
};

/// $POISE_SYSTEM_ROOT, or "/": the folder that holds sys, proc and usr.
std::filesystem::path system_root();

/// Finds the sensors without reading any that could block. Starting NVML takes long, hence `gpus`.
Machine find_sensors(const std::filesystem::path& root, bool gpus);

}  // namespace poise::measure

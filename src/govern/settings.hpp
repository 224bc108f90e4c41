#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "govern/system.hpp"
#include "power/device.hpp"

namespace poise::govern {

/// How a device is put to sleep.
enum class Method : std::uint8_t { kAuto, kAta, kScsi, kRuntimePm, kCommand, kObserve };
inline constexpr std::array<std::string_view, 6> kMethodNames = {
    "auto", "ata", "scsi", "runtime-pm", "command", "observe"};
constexpr std::string_view name_of(Method method) { return kMethodNames[static_cast<int>(method)]; }
/// Throws InputError for an unknown name.
Method find_method(std::string_view name);

inline constexpr double kMostCycles = 1e7;
inline constexpr double kLeastInterval = 0.01;
inline constexpr double kMostInterval = 60;
inline constexpr std::size_t kMostDevices = 1024;

struct DeviceSettings {
  std::string name;  ///< A kernel name, a name in /dev/disk/by-id, or a path under /dev.
  Method method = Method::kAuto;
  std::optional<power::Device> model;  ///< The data sheet; else a shipped one of the device's kind.
  std::optional<double> timeout_s;     ///< In place of learning.
  double min_timeout_s = 0;
  std::optional<double> rated_cycles;  ///< Over the device's life.
  std::optional<double> cycles_per_day;
  double delay_price_w = 0;
  double max_latency_s = 1e9;
  Words sleep;  ///< The action of kCommand; with another method, run after it.
  Words wake;
};

struct Settings {
  std::vector<DeviceSettings> devices;  ///< With none, it observes what it finds.
  double interval_s = 1;
  double check_interval_s = 60;  ///< Between asking a sleeping disk whether it still is.
  double baseline_s = 600;       ///< The fixed timeout that energy is compared with.
  std::filesystem::path state_dir;
  std::filesystem::path run_dir;
  std::filesystem::path prometheus;
  bool observe = false;  ///< Even the named devices.
  bool verbose = false;

  /// Whether it may touch any device.
  [[nodiscard]] bool acts() const;
  /// Fills in the folders that were not given.
  void default_folders(const std::filesystem::path& root);
};

/// Reads a governor's TOML file. Throws InputError with the line and the cause.
Settings read_settings(const std::filesystem::path& path);

}  // namespace poise::govern

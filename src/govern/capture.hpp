#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace poise::govern {

struct CaptureSettings {
  std::string device;
  std::filesystem::path out;    ///< Empty for standard output.
  std::filesystem::path sysfs;  ///< Empty for the usual place.
  double interval_s = 0.1;
  std::optional<double> duration_s;
};

struct CaptureResult {
  double seconds = 0;
  std::uint64_t rows = 0;
};

/// Writes a plain trace of the requests that the governor would see, until the time is up or it is
/// interrupted. Rows are written as they come, so a capture that is killed still leaves a trace. It
/// refuses to replace a file.
CaptureResult capture(const CaptureSettings& settings, const std::atomic<bool>& interrupted);

}  // namespace poise::govern

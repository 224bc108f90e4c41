#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>

#include "govern/settings.hpp"

/// The governor as a program runs it, on the real clock and under $POISE_SYSTEM_ROOT.
namespace poise::govern {

/// Governs until it is interrupted or the time is up, and gives its last report. SIGUSR1 ends it
/// for a restart.
std::string serve(Settings settings, std::optional<double> duration_s, bool json,
                  const std::atomic<bool>& interrupted);

/// The report of the governor whose run folder this is; the usual one if it is empty.
std::string read_status(const std::filesystem::path& run_dir, bool json);

/// Throws InputError unless there is such a device, or it is a link that may yet appear.
void require_device(const std::string& name);

}  // namespace poise::govern

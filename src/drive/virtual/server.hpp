#pragma once

#include <array>
#include <atomic>
#include <filesystem>
#include <functional>

#include "drive/virtual/apparatus.hpp"

namespace poise::drive {

enum class Mishap {
  kNone,
  kSilence,
  kUnplug,
  kGarble,
  kStale,
  kJump,
  kFreeze,
  kSensor,
  kRestart,
  kVersion
};
inline constexpr std::array<std::string_view, 10> kMishapNames = {
    "none", "silence", "unplug", "garble",  "stale",
    "jump", "freeze",  "sensor", "restart", "version"};

struct ServerOptions {
  /// Where the link to the pseudo-terminal goes.
  std::filesystem::path port;
  bool stepped = false;
  bool incremental = false;
  Mishap mishap = Mishap::kNone;
  /// After the hand first lets go.
  double mishap_s = 1;
  /// A CSV file of every change of the motor's duty.
  std::filesystem::path trace;
};

/// Plays a rig's microcontroller on a pseudo-terminal, to one host after another, until `stop` is
/// set. Throws InputError if something else is at the port's path.
void serve(Apparatus& apparatus, const ServerOptions& options, const std::atomic<bool>& stop,
           const std::function<void()>& on_ready);

}  // namespace poise::drive

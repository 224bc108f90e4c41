#pragma once

#include <cstdint>

#include "report/motion/player.hpp"

namespace poise::report {

inline constexpr double kSlowestSpeed = 0.01;
inline constexpr double kFastestSpeed = 100;

struct LiveSettings {
  /// Simulated seconds in a second; 0 for the usual.
  double speed = 0;
  /// Quit after this many have ended; 0 for never.
  std::int64_t episodes = 0;
  bool ascii = false;
};

/// Shows a controller in the terminal until the user quits, and scores the episodes that ended.
/// Throws InputError if there is no terminal.
Score watch_live(const Config& config, const Controller& controller, const LiveSettings& settings);

/// The same, with the user's arrow keys as the controller.
Score play_live(const Config& config, const LiveSettings& settings);

}  // namespace poise::report

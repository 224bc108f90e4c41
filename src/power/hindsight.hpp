#pragma once

#include <optional>
#include <vector>

#include "poise/power/ladder.hpp"
#include "power/time_histogram.hpp"

namespace poise::power {

/// Fixed timeouts that may be the best for a trace with these idle times. The first would be, if
/// waking took no time and cycles were free; only simulating the others can tell.
std::vector<Plan> timeouts_worth_trying(const Ladder& ladder, const TimeHistogram& idle,
                                        std::optional<Nanos> users_timeout);

}  // namespace poise::power

#pragma once

#include <string>

#include "measure/cost.hpp"
#include "support/json.hpp"

namespace poise::measure {

inline constexpr int kCostVersion = 1;

/// The figures for one run, as stored under "cost" in summary.json (see docs/measuring.md).
Json cost_json(const Cost& cost);

/// A few lines for people, from what cost_json() gave. `detailed` adds a table of every channel.
std::string cost_text(const Json& cost, bool detailed = false);

}  // namespace poise::measure

#pragma once

#include <fmt/core.h>

#include <cmath>
#include <string>

#include "support/json.hpp"

namespace poise::cli {

/// A number for a table, times `scale`; a dash where it is unknown.
inline std::string number_cell(const Json& value, int decimals = 0, double scale = 1) {
  if (!value.is_number() || !std::isfinite(value.get<double>())) return "-";
  return fmt::format("{:.{}f}", value.get<double>() * scale, decimals);
}

}  // namespace poise::cli

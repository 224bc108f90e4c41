#pragma once

#include <optional>
#include <span>
#include <string>

#include "measure/ledger.hpp"

/// The lines of telemetry.csv (see docs/measuring.md).
namespace poise::measure {

inline constexpr int kTelemetryVersion = 1;

std::string telemetry_header(const Ledger& ledger);

/// The row for `values`, which were the last to be added to `ledger`.
std::string telemetry_row(const Ledger& ledger, double time_s, std::optional<double> started_unix_s,
                          std::span<const double> values);

}  // namespace poise::measure

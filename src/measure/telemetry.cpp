#include "measure/telemetry.hpp"

#include <fmt/format.h>

#include <cmath>
#include <iterator>

namespace poise::measure {

std::string telemetry_header(const Ledger& ledger) {
  std::string header = "time_s,unix_s,energy_j,power_w,temperature_c,";
  for (const Channel& channel : ledger.channels()) header += channel.key() + ',';
  return header + "telemetry_version\n";
}

std::string telemetry_row(const Ledger& ledger, double time_s, std::optional<double> started_unix_s,
                          std::span<const double> values) {
  fmt::memory_buffer row;
  const auto add = [&](fmt::format_string<double&> format, double value) {
    if (!std::isnan(value)) fmt::format_to(std::back_inserter(row), format, value);
    row.push_back(',');
  };
  double hottest = kNoReading;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (ledger.channels()[i].kind == Kind::kTemperature) hottest = std::fmax(hottest, values[i]);
  }
  add("{:.6f}", time_s);
  add("{:.6f}", started_unix_s.value_or(kNoReading) + time_s);
  add("{:.6f}", ledger.energy_j());
  add("{:.6g}", ledger.power_w());
  add("{:.6g}", hottest);
  for (std::size_t i = 0; i < values.size(); ++i) {
    add("{:.6g}", std::isnan(values[i]) ? kNoReading : ledger.series(i).latest());
  }
  fmt::format_to(std::back_inserter(row), "{}\n", kTelemetryVersion);
  return fmt::to_string(row);
}

}  // namespace poise::measure

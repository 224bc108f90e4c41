#pragma once

#include <span>
#include <string>

#include "power/simulate.hpp"

namespace poise::power {

/// A table for each run, and for several runs, savings by trace and device. `runs` holds `devices`
/// of them for each trace in turn.
std::string summary_text(std::span<const Run> runs, std::size_t devices,
                         const SimulationSettings& settings);

/// One JSON object: the run, or for several, `runs` and the policies' totals.
std::string summary_json(std::span<const Run> runs, const SimulationSettings& settings);

/// To three figures, in a unit that suits it.
std::string time_text(double seconds);

/// The shipped devices, with their break-even times.
std::string devices_text();

/// The same as one JSON object, for all of them or the one that is named.
std::string devices_json(const std::string& name);

}  // namespace poise::power

#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/json.hpp"

/// Where a run's or sweep's folder keeps what was measured. Work that is resumed is measured in
/// several sittings, and none replaces the files of another.
namespace poise::measure {

/// telemetryTAG.csv, or else telemetryTAG-2.csv and so on: the first that `folder` lacks.
std::filesystem::path next_telemetry(const std::filesystem::path& folder,
                                     std::string_view tag = "");

/// What sets a sitting's files apart: "-2" if its own samples are in telemetry-2.csv.
std::string sitting_tag(const Json& cost);

/// Saves a sitting's cost beside the file that its "telemetry" names: cost-2.json for
/// telemetry-2.csv.
void save_cost(const std::filesystem::path& folder, const Json& cost);

/// The "cost" in the folder's summary.json; null if there is none.
Json summarised_cost(const std::filesystem::path& folder);

/// A JSON file; discarded if it is damaged.
Json read_json(const std::filesystem::path& path);

}  // namespace poise::measure

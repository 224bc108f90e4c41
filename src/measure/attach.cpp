#include "measure/attach.hpp"

#include <algorithm>

#include "measure/cost_files.hpp"
#include "measure/summary.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/json_count.hpp"

namespace poise::measure {
namespace {

Json cost_from_log(const std::filesystem::path& log, LogOptions& options, const Json& own,
                   FileSet& files) {
  const auto runs = std::max<std::uint64_t>(count_in(own.at("runs")), 1);
  const auto count = [&](const char* key) -> std::uint64_t {
    const Json& value = own.at("work").at(key);
    return value.is_null() ? 0 : count_in(value);
  };
  const Work work{count("episodes"), count("steps"), count("solved")};
  options.run = {own.at("started_unix_s").get<double>(),
                 own.at("seconds").get<double>() * static_cast<double>(runs),
                 own.at("utc_offset_s").get<int>()};

  Cost cost = read_log(log, options, files);
  cost.runs = runs;
  cost.work = work;
  Json json = cost_json(cost);
  const auto keep = [&](std::initializer_list<const char*> keys) {
    for (const char* key : keys) json[key] = own.at(key);
  };
  keep({"seconds", "cpu_seconds", "peak_memory_bytes", "time_spread_s", "utc_offset_s"});
  if (json["temperature_sensor"].is_null())
    keep({"mean_temperature_c", "peak_temperature_c", "temperature_sensor"});
  json["own"] = own;
  return json;
}

}  // namespace

Json attach_log(const std::filesystem::path& log, LogOptions options,
                const std::filesystem::path& run) {
  const bool folder = std::filesystem::is_directory(run);
  const std::filesystem::path path =
      !folder ? run : run / (summarised_cost(run).is_null() ? "cost.json" : "summary.json");
  if (folder && !std::filesystem::exists(path))
    throw InputError("{} holds no measured run or sweep", run.string());
  if (folder && options.telemetry.empty()) options.telemetry = run / "telemetry-log.csv";
  try {
    Json summary = read_json(path);
    Json& cost = summary.contains("cost") ? summary["cost"] : summary;
    if (cost.at("version") > kCostVersion)
      throw InputError("{} was written by a later release of Poise", path.string());
    FileSet files;
    cost = cost_from_log(log, options, cost.value("own", cost), files);
    files.add(path).write(json_text(summary));
    files.commit();
    return cost;
  } catch (const Json::exception&) {
    throw InputError("{} does not hold the cost of a measured run", path.string());
  }
}

}  // namespace poise::measure

#include "measure/attach.hpp"

#include <algorithm>

#include "measure/cost_files.hpp"
#include "measure/summary.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/json_count.hpp"

namespace poise::measure {
namespace {

namespace fs = std::filesystem;

/// The file that holds the cost of `run`.
fs::path cost_file(const fs::path& run) {
  // A sweep has a summary too, but its cost stands beside that.
  const bool summary = run.filename() == "summary.json" && fs::is_regular_file(run);
  if (!summary && !fs::is_directory(run)) return run;
  const fs::path folder = summary ? run.parent_path() : run;
  if (!summarised_cost(folder).is_null()) return folder / "summary.json";
  if (fs::exists(folder / "cost.json")) return folder / "cost.json";
  if (summary) return run;
  throw InputError("{} holds no measured run or sweep", run.string());
}

/// `seconds` is that of one run of the work.
RunTime run_time(const Json& own, std::uint64_t runs, double seconds) {
  const double started = own.at("started_unix_s");
  // Costs that were stored without the first run's start: it came just before the repeats.
  const double guess = runs > 1 && !own.contains("exit_status") ? started - seconds : started;
  return {started, own.at("seconds").get<double>() * static_cast<double>(runs),
          own.at("utc_offset_s").get<int>(), started - own.value("first_run_unix_s", guess)};
}

Json cost_from_log(const fs::path& log, LogOptions& options, const Json& own, double seconds,
                   FileSet& files) {
  const auto runs = std::max<std::uint64_t>(count_in(own.at("runs")), 1);
  const auto count = [&](const char* key) -> std::uint64_t {
    const Json& value = own.at("work").at(key);
    return value.is_null() ? 0 : count_in(value);
  };
  const Work work{count("episodes"), count("steps"), count("solved")};
  options.run = run_time(own, runs, seconds);

  Cost cost = read_log(log, options, files);
  cost.runs = runs;
  cost.work = work;
  cost.first_run_unix_s = options.run->started_unix_s - options.run->busy_before_s;
  Json json = cost_json(cost);
  const auto keep = [&](std::initializer_list<const char*> keys) {
    for (const char* key : keys) json[key] = own.at(key);
  };
  keep({"seconds", "cpu_seconds", "peak_memory_bytes", "time_spread_s", "utc_offset_s"});
  // A meter's thermometer is in the meter, unless the user says otherwise.
  if (!own.at("temperature_sensor").is_null() && options.columns.temperature.empty())
    keep({"mean_temperature_c", "peak_temperature_c", "temperature_sensor"});
  json["own"] = own;
  return json;
}

}  // namespace

Json attach_log(const fs::path& log, LogOptions options, const fs::path& run) {
  const fs::path path = cost_file(run);
  try {
    Json summary = read_json(path);
    const bool nested = summary.contains("cost");
    Json& cost = nested ? summary["cost"] : summary;
    if (cost.at("version") > kCostVersion)
      throw InputError("{} was written by a later release of Poise", path.string());
    const Json own = cost.value("own", cost);
    if (options.telemetry.empty()) {
      // Commands' files may share a folder.
      options.telemetry = path.parent_path() / (!nested && own.contains("exit_status")
                                                    ? path.stem().string() + "-telemetry-log.csv"
                                                    : "telemetry-log" + sitting_tag(own) + ".csv");
    }
    FileSet files;
    cost = cost_from_log(log, options, own, summary.value("seconds", 0.0), files);
    files.add(path).write(json_text(summary));
    files.commit();
    return cost;
  } catch (const Json::exception&) {
    throw InputError("{} does not hold the cost of a measured run", path.string());
  }
}

}  // namespace poise::measure

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "measure/channel.hpp"
#include "report/costs.hpp"
#include "support/names.hpp"

namespace poise::report {
namespace {

/// A log that was attached knows nothing of the process, so the run's own readings fill in.
Json mean_reading(const Json& cost, const std::string& key) {
  const std::string path = "/readings/" + key + "/mean";
  const auto mean = number_in(cost, path);
  return or_null(mean ? mean : number_in(cost, "/own" + path));
}

/// The mean of the first channel whose key has this start and this word.
Json mean_of_kind(const Json& cost, std::string_view start, std::string_view word) {
  for (const char* path : {"/readings", "/own/readings"}) {
    const Json readings = field(cost, path);
    if (!readings.is_object()) continue;
    for (const auto& [key, reading] : readings.items()) {
      if (key.starts_with(start) && lower_case(key).find(word) != key.npos)
        return field(reading, "/mean");
    }
  }
  return nullptr;
}

Json ratio(std::optional<double> amount, std::optional<double> unit) {
  return amount && unit > 0 ? Json(*amount / *unit) : Json();
}

Table mean_metrics(std::span<const Sitting> sittings) {
  Table table{"mean-metrics",
              "Mean metrics",
              "Process load counts one busy core as 100%, and machine load all of them.",
              {"run", "process load (%)", "machine load (%)", "GPU load (%)", "memory (MiB)",
               "CPU temperature (°C)", "GPU temperature (°C)", "hottest sensor (°C)", "that sensor",
               "power (W)", "peak power (W)"}};
  for (const auto& [name, folder, machine, cost] : sittings) {
    table.rows.push_back(
        {name, mean_reading(cost, "load.process_one_core_pct"),
         mean_reading(cost, "load.all_cores_pct"), mean_of_kind(cost, "load.", "gpu"),
         mean_reading(cost, "memory.process_mib"), mean_of_kind(cost, "temperature.", "cpu"),
         mean_of_kind(cost, "temperature.", "gpu"), field(cost, "/mean_temperature_c"),
         field(cost, "/temperature_sensor"), field(cost, "/mean_power_w"),
         field(cost, "/peak_power_w")});
  }
  return table;
}

Table times(std::span<const Sitting> sittings) {
  Table table{"time",
              "Time",
              "Steps are those of training; the time also covers validation.",
              {"run", "time (s)", "± 95% (s)", "repeats", "CPU time (s)", "episodes", "steps",
               "steps/s", "peak memory (MiB)", "processor"}};
  for (const auto& [name, folder, machine, cost] : sittings) {
    table.rows.push_back({name, field(cost, "/seconds"), field(cost, "/time_spread_s/margin_95"),
                          or_null(repeats_in(cost)), field(cost, "/cpu_seconds"),
                          field(cost, "/work/episodes"), field(cost, "/work/steps"),
                          ratio(number_in(cost, "/work/steps"), number_in(cost, "/seconds")),
                          ratio(number_in(cost, "/peak_memory_bytes"), 1 << 20),
                          field(machine, "/processor")});
  }
  if (std::ranges::any_of(
          sittings, [](const Sitting& sitting) { return repeats_in(sitting.cost).has_value(); }))
    table.caption += " Where the work was repeated, every cost is the mean for one repeat.";
  return table;
}

Json doubts_about(const Json& cost) {
  if (!number_in(cost, "/energy_j")) return "not measured";
  if (field(cost, "/partial") == true) return "partial";
  return field(cost, "/sound") == true ? Json() : Json("rough");
}

Table energies(std::span<const Sitting> sittings) {
  Table table{"energy",
              "Energy",
              "Energy is that of the scope, whatever else ran on it. Episodes differ in length, so "
              "steps per watt-hour compare learners better.",
              {"run", "energy (J)", "± 95% (J)", "net of idle (J)", "idle (W)", "episodes/Wh",
               "steps/Wh", "episodes/Wh net of idle", "energy to solved (J)", "note", "scope"}};
  bool logged_repeats = false;
  for (const auto& [name, folder, machine, cost] : sittings) {
    table.rows.push_back({name, field(cost, "/energy_j"), field(cost, "/energy_spread_j/margin_95"),
                          field(cost, "/net/energy_j"), field(cost, "/idle_power_w"),
                          field(cost, "/episodes_per_wh"), field(cost, "/steps_per_wh"),
                          field(cost, "/net/episodes_per_wh"), field(cost, "/energy_to_solved_j"),
                          doubts_about(cost), field(cost, "/scope")});
    logged_repeats = logged_repeats || (cost.contains("own") && repeats_in(cost));
  }
  if (logged_repeats)
    table.caption +=
        " Energy from a log has no interval of its own; expect it to vary as the time does.";
  return table;
}

Table rails(std::span<const Sitting> sittings) {
  Table table{"rails",
              "Power rails",
              "Rails may overlap; only those in the total are added.",
              {"run", "rail", "in the total", "power (W)", "energy (J)", "episodes/Wh"}};
  for (const Sitting& sitting : sittings) {
    const Json all = field(sitting.cost, "/rails");
    if (!all.is_object()) continue;
    for (const auto& [name, rail] : all.items()) {
      table.rows.push_back({sitting.name, name, field(rail, "/counted") == true ? "yes" : "no",
                            field(rail, "/mean_power_w"), field(rail, "/energy_j"),
                            field(rail, "/episodes_per_wh")});
    }
  }
  return table;
}

void warn_of_scopes(Page& page, std::span<const Sitting> sittings) {
  std::map<std::string, std::vector<const Sitting*>> by_coverage;
  for (const Sitting& sitting : sittings) {
    if (!number_in(sitting.cost, "/energy_j")) continue;
    by_coverage[measure::coverage_of(plain_text(field(sitting.cost, "/scope")))].push_back(
        &sitting);
  }
  if (by_coverage.size() < 2) return;
  std::vector<std::string> scopes;
  scopes.reserve(by_coverage.size());
  for (const auto& [coverage, alike] : by_coverage) {
    scopes.push_back(fmt::format("{} for {}", plain_text(field(alike[0]->cost, "/scope")),
                                 and_more(alike[0]->name, alike.size())));
  }
  page.warn(fmt::format("energy scopes differ, so power and energy do not compare directly: {}",
                        fmt::join(scopes, "; ")));
}

/// Each note once, with whom it is about unless that is everyone.
void add_meter_notes(Page& page, std::span<const Sitting> sittings) {
  std::map<std::string, std::vector<std::string_view>> names_by_note;
  for (const Sitting& sitting : sittings) {
    for (const Json& note : field(sitting.cost, "/notes")) {
      names_by_note[plain_text(note)].push_back(sitting.name);
    }
  }
  for (const auto& [note, names] : names_by_note) {
    page.add_note(names.size() == sittings.size()
                      ? fmt::format("Note: {}.", note)
                      : fmt::format("Note on {}: {}.", fmt::join(names, ", "), note));
  }
}

}  // namespace

void add_cost_tables(Page& page, std::span<const Sitting> sittings) {
  const auto add = [&](Table table) {
    table.drop_empty_columns();
    table.cards = true;
    page.add(std::move(table));
  };
  add(times(sittings));
  const bool any_energy = std::ranges::any_of(sittings, [](const Sitting& sitting) {
    return number_in(sitting.cost, "/energy_j").has_value();
  });
  if (any_energy) add(energies(sittings));
  add(mean_metrics(sittings));
  add(rails(sittings));
  add_meter_notes(page, sittings);
  warn_of_scopes(page, sittings);
}

}  // namespace poise::report

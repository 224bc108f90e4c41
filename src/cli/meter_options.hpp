#pragma once

#include <CLI/CLI.hpp>

#include "measure/meter.hpp"

namespace poise::cli {

/// The options that every measured command shares.
inline void add_meter_options(CLI::App& command, measure::MeterOptions& options) {
  const auto in_group = [](CLI::Option* option) { option->group("Measuring"); };
  in_group(command.add_option("--interval", options.interval_s, "Between samples (0.1)")
               ->type_name("SECONDS"));
  in_group(command
               .add_option("--rail", options.rails,
                           "Count this power rail instead of the best found; may be repeated")
               ->type_name("NAME")
               ->allow_extra_args(false));
  in_group(
      command
          .add_option("--idle", options.idle_s,
                      "Measure idle power for this long first, and also give figures net of it")
          ->type_name("SECONDS"));
  in_group(command
               .add_option_function<double>(
                   "--idle-power", [&options](double watts) { options.idle_power_w = watts; },
                   "Give figures net of this idle power")
               ->type_name("WATTS")
               ->excludes("--idle"));
  in_group(
      command.add_flag("--repeat", options.repeat,
                       "Repeat the work until its energy figure is sound, and give the spread"));
  in_group(command
               .add_option("--repeat-for", options.repeat_for_s,
                           "Repeat it for at least this long, as for an outside meter")
               ->type_name("SECONDS"));
}

}  // namespace poise::cli

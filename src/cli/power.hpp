#pragma once

#include <CLI/CLI.hpp>

/// The commands under `poise power`.
namespace poise::cli {

void add_power_simulate(CLI::App& power);
void add_power_capture(CLI::App& power);
void add_power_govern(CLI::App& power);
void add_power_status(CLI::App& power);

/// Unlike CLI::Range, it refuses NaN.
CLI::Validator number_between(double least, double most);

}  // namespace poise::cli

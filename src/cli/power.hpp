#pragma once

#include <CLI/CLI.hpp>

#include "power/simulate.hpp"

/// The commands under `poise power`.
namespace poise::cli {

void add_power_registers(CLI::App& power);
void add_power_simulate(CLI::App& power);
void add_power_capture(CLI::App& power);
void add_power_govern(CLI::App& power);
void add_power_status(CLI::App& power);

/// --max-latency, --delay-price and --cycles-per-day.
void add_limit_options(CLI::App& command, power::SimulationSettings& settings);

/// --format, and the others that say how to read a trace.
void add_trace_options(CLI::App& command, power::TraceOptions& options);

/// Throws InputError if `timeline` is one of the files.
void refuse_timeline_over(const std::string& timeline, const std::vector<std::string>& inputs);

/// Unlike CLI::Range, it refuses NaN.
CLI::Validator number_between(double least, double most);

}  // namespace poise::cli

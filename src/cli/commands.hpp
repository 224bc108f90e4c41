#pragma once

#include <CLI/CLI.hpp>

/// Each function adds one command, with a callback that runs it. A command reports a failure by
/// throwing: InputError exits with 2, CLI::RuntimeError silently with its own status, others
/// with 1.
namespace poise::cli {

void add_measure_command(CLI::App& app);
void add_train_command(CLI::App& app);
void add_eval_command(CLI::App& app);
void add_export_command(CLI::App& app);
void add_drive_command(CLI::App& app);
void add_rig_command(CLI::App& app);
void add_sweep_command(CLI::App& app);
void add_study_command(CLI::App& app);
void add_bench_command(CLI::App& app);
void add_info_command(CLI::App& app);
void add_manual_command(CLI::App& app);
void add_report_command(CLI::App& app);
void add_watch_command(CLI::App& app);
void add_play_command(CLI::App& app);
void add_power(CLI::App& app);

}  // namespace poise::cli

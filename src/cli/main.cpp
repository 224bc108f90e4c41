#include <fmt/core.h>

#include <cstdio>
#include <exception>

#include "cli/commands.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace {

constexpr int kFailure = 1;
constexpr int kBadInput = 2;

int run(int argc, char** argv) {
  CLI::App app("Reinforcement learning that trains on the device that runs it.", "poise");
  app.set_version_flag("--version", "poise " POISE_VERSION);
  app.require_subcommand(1);
  poise::cli::add_measure_command(app);
  poise::cli::add_train_command(app);
  poise::cli::add_eval_command(app);
  poise::cli::add_export_command(app);
  poise::cli::add_drive_command(app);
  poise::cli::add_rig_command(app);
  poise::cli::add_sweep_command(app);
  poise::cli::add_study_command(app);
  poise::cli::add_bench_command(app);
  poise::cli::add_info_command(app);
  poise::cli::add_report_command(app);
  poise::cli::add_watch_command(app);
  poise::cli::add_play_command(app);
  poise::cli::add_power(app);
  poise::cli::add_manual_command(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::RuntimeError& status) {
    return status.get_exit_code();
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw poise::InputError("{} (see --help)", error.what());
  }
  if (std::fflush(stdout) != 0) poise::throw_file_error("write", "standard output");
  return 0;
}

int report(const std::exception& error, int status) {
  std::fprintf(stderr, "poise: %s\n", error.what());
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const poise::InputError& error) {
    return report(error, kBadInput);
  } catch (const std::exception& error) {
    return report(error, kFailure);
  }
}

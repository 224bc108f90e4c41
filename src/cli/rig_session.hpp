#pragma once

#include <CLI/CLI.hpp>

#include "drive/live_rig.hpp"

namespace poise::cli {

void add_rig_option(CLI::App& command, std::string& path);

/// Prompts go to standard error, and Enter answers them.
drive::Operator operator_at_terminal();

/// A rig that is connected, calibrated and homed. Interrupts are caught from here on.
struct RigSession {
  RigSession(const drive::RigFile& file, const RigSettings& model);

  drive::Calibration calibration;
  drive::Loop loop;
  drive::LiveRig rig;
};

/// A line about Loop::timing(), if that has anything to say.
std::string timing_text(const Json& timing);

/// Makes a callback end as the signal would have, when the rig's loop is interrupted.
std::function<void()> until_interrupted(std::function<void()> work);

void add_rig_learn(CLI::App& rig);

}  // namespace poise::cli

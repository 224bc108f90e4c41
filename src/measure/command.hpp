#pragma once

#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "measure/meter.hpp"

namespace poise::measure {

struct Command {
  std::vector<std::string> words;  ///< The program, looked up in PATH, and its arguments.
  bool output_to_stderr = false;
  std::filesystem::path telemetry;
};

struct CommandResult {
  Cost cost;
  int status = 0;  ///< As a shell gives it: 128 + N after signal N.
};

/// The program could not be started.
class StartError : public std::system_error {
  using std::system_error::system_error;
};

/// Runs a program under the meter and passes signals on to it. Repeats end at the first failure or
/// signal. Call it with no other thread running that takes signals.
CommandResult measure_command(Command command, const MeterOptions& options);

}  // namespace poise::measure

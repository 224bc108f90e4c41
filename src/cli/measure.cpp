#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <system_error>

#include "cli/commands.hpp"
#include "cli/meter_options.hpp"
#include "measure/attach.hpp"
#include "measure/command.hpp"
#include "measure/log.hpp"
#include "measure/summary.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace poise::cli {
namespace {

struct MeasureArguments {
  std::string program;
  std::vector<std::string> command;
  std::string log;
  std::string run;
  std::string out;
  std::string telemetry;
  bool json = false;
  bool no_gpu = false;
  measure::Work work;
  measure::MeterOptions meter;
  measure::LogOptions reading;
};

/// The arguments are taken from what CLI11 left over, since it would split one such as "[1,2]".
std::vector<std::string> command_words(const std::string& program, std::vector<std::string> rest) {
  if (program.empty() && rest.empty()) return {};
  if (!rest.empty() && rest[0].starts_with('-') && rest[0] != "--")
    throw InputError("unknown option {} (see --help)", rest[0]);
  if (program.empty() || rest.empty() || rest[0] != "--")
    throw InputError("put the command after --, as in: poise measure -- python train.py");
  rest[0] = program;
  return rest;
}

Json measure_log(MeasureArguments& arguments) {
  measure::LogOptions& options = arguments.reading;
  options.rails = arguments.meter.rails;
  options.idle_s = arguments.meter.idle_s;
  options.idle_power_w = arguments.meter.idle_power_w;
  options.telemetry = arguments.telemetry;
  if (!arguments.run.empty()) return measure::attach_log(arguments.log, options, arguments.run);
  measure::Cost cost = measure::read_log(arguments.log, options);
  cost.work = arguments.work;
  return measure::cost_json(cost);
}

Json measure_program(MeasureArguments& arguments) {
  arguments.meter.gpus = !arguments.no_gpu;

  try {
    // With --json, standard output holds the one object and nothing else.
    auto [cost, status] = measure::measure_command(
        {arguments.command, arguments.json, arguments.telemetry}, arguments.meter);
    cost.work = arguments.work;
    Json json = measure::cost_json(cost);
    json["exit_status"] = status;
    return json;
  } catch (const measure::StartError& error) {
    std::fprintf(stderr, "poise: %s\n", error.what());
    throw CLI::RuntimeError(error.code() == std::errc::no_such_file_or_directory ? 127 : 126);
  }
}

void run_measure(MeasureArguments& arguments) {
  if (arguments.command.empty() && arguments.log.empty())
    throw InputError("give a command after --, or --log FILE");
  if (std::error_code absent; std::filesystem::equivalent(arguments.log, arguments.out, absent)) {
    throw InputError("--out would replace the log {}", arguments.log);
  }
  // Opened first, so that a bad path does not cost a long run.
  std::optional<AtomicFile> out;
  if (!arguments.out.empty()) out.emplace(arguments.out);
  const Json cost = arguments.log.empty() ? measure_program(arguments) : measure_log(arguments);
  if (out) {
    try {
      out->write(json_text(cost));
      out->commit();
    } catch (const std::system_error&) {
      // It may have taken hours to measure.
      std::fputs(json_text(cost).c_str(), stdout);
      throw;
    }
  } else {
    std::fputs((arguments.json ? json_text(cost) : measure::cost_text(cost, true)).c_str(), stdout);
  }
  if (const int status = cost.value("exit_status", 0); status != 0) throw CLI::RuntimeError(status);
}

void add_log_options(CLI::App& command, MeasureArguments& arguments) {
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type)->needs("--log")->group("Logs");
  };
  measure::LogOptions& options = arguments.reading;
  add("--run", arguments.run, "RUN",
      "Attach the log to this run folder or saved --out file, by its time")
      ->excludes("--episodes", "--steps");
  add("--start", options.start, "TIME",
      "When the first row was taken, if the log's clock does not say")
      ->needs("--run");
  add("--from", options.from_s, "SECONDS", "Use the log from this long after its first row")
      ->excludes("--run");
  add("--to", options.to_s, "SECONDS", "Use it up to this long after its first row")
      ->excludes("--run");
  measure::ColumnChoices& columns = options.columns;
  add("--time", columns.time, "COLUMN[:UNIT]", "The column of times, by title or position from 1");
  add("--power", columns.power, "COLUMN[:UNIT]", "The column of power, as in 'Pwr:mW' or 3:W");
  add("--voltage", columns.voltage, "COLUMN[:UNIT]", "The column of voltage");
  add("--current", columns.current, "COLUMN[:UNIT]", "The column of current");
  add("--energy", columns.energy, "COLUMN[:UNIT]", "The column of accumulated energy");
  add("--temperature", columns.temperature, "COLUMN", "The column of degrees Celsius");
  add("--volts", columns.volts, "VOLTS", "The supply voltage, if only current is logged")
      ->excludes("--voltage", "--power", "--energy");
  add("--time-unit", columns.time_unit, "UNIT", "ns, us, ms, s, min or h");
  add("--date-order", columns.date_order, "ORDER", "dmy or mdy, for dates such as 01/02/2024");
}

}  // namespace

void add_measure_command(CLI::App& app) {
  const auto arguments = std::make_shared<MeasureArguments>();
  CLI::App& command = *app.add_subcommand(
      "measure", "Say what a command, or the time in a power log, cost in energy, load and heat");
  command.add_option("command", arguments->program, "The program and its arguments, after --");
  command.prefix_command();
  CLI::Option* log = command
                         .add_option("--log", arguments->log,
                                     "Read a log (- for standard input): tegrastats, jtop, "
                                     "nvidia-smi, turbostat, vcgencmd or a meter's table")
                         ->type_name("FILE")
                         ->excludes("command");
  command
      .add_option("--episodes", arguments->work.episodes,
                  "Episodes done, for figures per watt-hour")
      ->type_name("N")
      ->check(CLI::Range(1.0, 1e18).description(""));
  command
      .add_option("--steps", arguments->work.steps,
                  "Steps done, for figures per watt-hour and per decision")
      ->type_name("N")
      ->check(CLI::Range(1.0, 1e18).description(""));
  command.add_option("--telemetry", arguments->telemetry, "Write every sample to this CSV file")
      ->type_name("FILE");
  command
      .add_option("--out", arguments->out,
                  "Write the result to this JSON file instead of standard output")
      ->type_name("FILE");
  command
      .add_flag("--json", arguments->json,
                "Print one JSON object; the command's own output goes to standard error")
      ->excludes("--out");
  command.add_flag("--no-gpu", arguments->no_gpu, "Leave GPUs out")->excludes(log);
  add_meter_options(command, arguments->meter);
  command.get_option("--interval")
      ->description("Between samples (0.1), or between the rows of a log without times");
  log->excludes("--repeat", "--repeat-for");
  add_log_options(command, *arguments);
  command.callback([arguments, &command] {
    arguments->command = command_words(arguments->program, command.remaining());

    if (command.count("--interval") > 0)
      arguments->reading.interval_s = arguments->meter.interval_s;
    run_measure(*arguments);
  });
}

}  // namespace poise::cli

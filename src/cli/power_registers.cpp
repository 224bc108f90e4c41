#include <fmt/core.h>

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "cli/power.hpp"
#include "power/hardware.hpp"
#include "power/timeline.hpp"

namespace poise::cli {
namespace {

struct RegistersArguments {
  std::string device;
  std::string policy = "learn";
  std::optional<std::string> trace;
  std::string timeline;
  power::TraceOptions reading;
  power::HardwareSettings settings;
  bool json = false;
};

CLI::Validator in_hertz() {
  const CLI::AsNumberWithUnit scale(
      std::map<std::string, double>{{"hz", 1}, {"khz", 1e3}, {"mhz", 1e6}, {"ghz", 1e9}});
  const auto convert = [scale](std::string& text) {
    // CLI11 would take a unit alone for one of that unit.
    if (text.find_first_of("0123456789") == std::string::npos) return text + " is not a frequency";
    return scale(text);
  };
  return {convert, ""};
}

power::HardwareTrial run_trial(const RegistersArguments& arguments,
                               const power::HardwareSetup& setup) {
  const power::TraceSource trace = power::trace_file(*arguments.trace, arguments.reading);
  if (arguments.timeline.empty()) return try_hardware(setup, arguments.settings.limits, trace);
  refuse_timeline_over(arguments.timeline, {trace.name, arguments.device});
  power::Timeline timeline(arguments.timeline);
  auto trial =
      try_hardware(setup, arguments.settings.limits, trace,
                   [&](const power::Run& run, auto kind) { return timeline.sink_for(run, kind); });
  timeline.commit();
  return trial;
}

void run_registers(const RegistersArguments& arguments) {
  power::HardwareSettings settings = arguments.settings;
  if (arguments.policy.starts_with("sarsa")) settings.policy = power::PolicyKind::kSarsaFixed;
  const auto setup = power::hardware_setup(power::load_device(arguments.device), settings);
  const auto trial = arguments.trace ? std::optional(run_trial(arguments, setup)) : std::nullopt;
  fmt::print("{}", arguments.json ? hardware_json(setup, trial) : hardware_text(setup, trial));
}

}  // namespace

void add_power_registers(CLI::App& power) {
  auto arguments = std::make_shared<RegistersArguments>();
  power::HardwareSettings& settings = arguments->settings;
  CLI::App* command =
      power.add_subcommand("registers", "Give the hardware block's register values for a device");
  command
      ->add_option("--device", arguments->device,
                   "A device file, or a name from `poise power devices`")
      ->required();
  command->add_option("--clock", settings.clock_hz, "The block's clock, such as 24MHz or 32768")
      ->required()
      ->transform(in_hertz())
      ->check(number_between(1, 1e10));
  command->add_option("--policy", arguments->policy, "The one that the block was built with")
      ->transform(CLI::IsMember({"learn", "sarsa", "learn-small", "sarsa-fixed"}, CLI::ignore_case))
      ->capture_default_str();
  command->add_option("--state", settings.state,
                      "The sleep state; else the one that saves the most over the state above");
  command
      ->add_option("--min-timeout", settings.min_timeout_s,
                   "Seconds of idleness before which it never sleeps")
      ->check(number_between(0, 1e9));
  add_limit_options(*command, settings.limits);
  CLI::Option* trace = command->add_option("--trace", arguments->trace,
                                           "Show what the block would save on this trace");
  command->add_option("--timeline", arguments->timeline, "A CSV file for each of its decisions")
      ->needs(trace);
  command->add_flag("--json", arguments->json, "Print one JSON object");
  add_trace_options(*command, arguments->reading);
  command->callback([arguments] { run_registers(*arguments); });
}

}  // namespace poise::cli

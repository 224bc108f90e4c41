#include <fmt/core.h>

#include <map>
#include <memory>
#include <string>

#include "cli/power.hpp"
#include "power/hardware.hpp"

namespace poise::cli {
namespace {

struct RegistersArguments {
  std::string device;
  std::string policy = "learn";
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
      ->check(CLI::IsMember({"learn", "sarsa"}))
      ->capture_default_str();
  command->add_option("--state", settings.state,
                      "The sleep state; else the one that saves the most over the state above");
  command
      ->add_option("--min-timeout", settings.min_timeout_s,
                   "Seconds, in place of a day over the cycle budget")
      ->check(number_between(0, 1e9));
  add_limit_options(*command, settings.limits);
  command->add_flag("--json", arguments->json, "Print one JSON object");
  command->callback([arguments] {
    arguments->settings.policy = power::find_policy(arguments->policy);
    const auto setup =
        power::hardware_setup(power::load_device(arguments->device), arguments->settings);
    fmt::print("{}", arguments->json ? power::hardware_json(setup) : power::hardware_text(setup));
  });
}

}  // namespace poise::cli

#include <fmt/format.h>

#include <cmath>
#include <memory>

#include "cli/interrupt.hpp"
#include "cli/power.hpp"
#include "govern/service.hpp"
#include "support/error.hpp"

namespace poise::cli {
namespace {

struct GovernArguments {
  std::vector<std::string> names;
  std::string config;
  std::string method = "auto";
  std::string model;
  govern::DeviceSettings device;
  std::optional<double> interval_s;
  std::optional<double> baseline_s;
  std::optional<double> duration_s;
  std::optional<std::string> state_dir;
  std::optional<std::string> run_dir;
  std::optional<std::string> prometheus;
  bool observe = false;
  bool verbose = false;
  bool json = false;
};

govern::Settings settings_of(const GovernArguments& arguments) {
  govern::Settings settings =
      arguments.config.empty() ? govern::Settings{} : govern::read_settings(arguments.config);
  govern::DeviceSettings device = arguments.device;
  device.method = govern::find_method(arguments.method);
  if (device.method == govern::Method::kCommand)
    throw InputError("sleep and wake commands are given in a --config file");
  if (!arguments.model.empty()) device.model = power::load_device(arguments.model);
  for (const std::string& name : arguments.names) {
    govern::require_device(name);
    device.name = name;
    settings.devices.push_back(device);
  }
  const auto overrule = [](auto& setting, const auto& flag) {
    if (flag) setting = *flag;
  };
  overrule(settings.interval_s, arguments.interval_s);
  overrule(settings.baseline_s, arguments.baseline_s);
  overrule(settings.state_dir, arguments.state_dir);
  overrule(settings.run_dir, arguments.run_dir);
  overrule(settings.prometheus, arguments.prometheus);
  settings.observe = arguments.observe;
  settings.verbose = arguments.verbose;
  return settings;
}

void add_device_options(CLI::App& command, GovernArguments& arguments) {
  CLI::Option* names =
      command.add_option("DEVICE", arguments.names,
                         "Such as /dev/disk/by-id/..., sda or wlan0; with none, it only observes");
  const auto add = [&](const std::string& name, auto& value, const std::string& help) {
    return command.add_option(name, value, help)->needs(names)->group("For each DEVICE");
  };
  add("--method", arguments.method, "auto (ata or scsi), ata, scsi, runtime-pm or observe");
  add("--model", arguments.model, "A device file, or a name from `poise power devices`");
  add("--rated-cycles", arguments.device.rated_cycles,
      "The start/stop cycles that it is rated for, to spread over five years")
      ->check(number_between(0, govern::kMostCycles));
  add("--cycles-per-day", arguments.device.cycles_per_day,
      "The most sleeps in any 24 hours, in place of that; inf only if it does not spin")
      ->check(number_between(0, INFINITY));
  add("--timeout", arguments.device.timeout_s, "Fixed seconds, in place of learning")
      ->check(number_between(0, 1e9));
  add("--min-timeout", arguments.device.min_timeout_s, "The fewest idle seconds before any sleep")
      ->check(number_between(0, 1e9));
  add("--max-latency", arguments.device.max_latency_s, "The most seconds that a request may wait")
      ->check(number_between(0, 1e9));
  add("--delay-price", arguments.device.delay_price_w,
      "The joules that a second of waking up is worth")
      ->check(number_between(0, 1e12));
}

}  // namespace

void add_power_govern(CLI::App& power) {
  auto arguments = std::make_shared<GovernArguments>();
  CLI::App* command =
      power.add_subcommand("govern", "Put idle Linux disks and network interfaces to sleep");
  add_device_options(*command, *arguments);
  command->add_option("--config", arguments->config, "A TOML file of settings and devices");
  command->add_flag("--observe", arguments->observe,
                    "Act on nothing, and report what it would have saved");
  command
      ->add_option("--interval", arguments->interval_s,
                   "Seconds between readings of the counters; 1 by default")
      ->check(number_between(govern::kLeastInterval, govern::kMostInterval));
  command
      ->add_option("--baseline", arguments->baseline_s,
                   "The fixed timeout that energy is compared with; 600 s by default")
      ->check(number_between(0, 1e9));
  command->add_option("--duration", arguments->duration_s, "Seconds to run; else until interrupted")
      ->check(number_between(0, 1e9));
  command->add_option("--state-dir", arguments->state_dir,
                      "For what it has learned; /var/lib/poise by default");
  command->add_option("--run-dir", arguments->run_dir, "A folder in memory; /run/poise by default");
  command->add_option("--prometheus", arguments->prometheus,
                      "A text file of metrics to keep up to date");
  command->add_flag("--verbose", arguments->verbose, "Log each sleep and wake-up");
  command->add_flag("--json", arguments->json, "Print the last report as one JSON object");
  command->callback([arguments] {
    fmt::print("{}", govern::serve(settings_of(*arguments), arguments->duration_s, arguments->json,
                                   catch_interrupts()));
  });
}

void add_power_status(CLI::App& power) {
  auto arguments = std::make_shared<GovernArguments>();
  CLI::App* command =
      power.add_subcommand("status", "Show what the governor is doing and has saved");
  command->add_option("--run-dir", arguments->run_dir, "The governor's; /run/poise by default");
  command->add_flag("--json", arguments->json, "Print one JSON object");
  command->callback([arguments] {
    fmt::print("{}", govern::read_status(arguments->run_dir.value_or(""), arguments->json));
  });
}

}  // namespace poise::cli

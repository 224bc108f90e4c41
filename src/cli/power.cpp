#include "cli/power.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "cli/commands.hpp"
#include "power/device.hpp"
#include "power/summary.hpp"
#include "support/error.hpp"

namespace poise::cli {
namespace {

void add_power_devices(CLI::App& power) {
  auto name = std::make_shared<std::string>();
  CLI::App* command =
      power.add_subcommand("devices", "List the shipped devices, or print one's file");
  command->add_option("NAME", *name, "The device whose file to print");
  auto json = std::make_shared<bool>();
  command->add_flag("--json", *json, "Print one JSON object");
  command->callback([name, json] {
    fmt::print("{}", *json           ? power::devices_json(*name)
                     : name->empty() ? power::devices_text()
                                     : power::shipped_device(*name).text);
  });
}

}  // namespace

CLI::Validator number_between(double least, double most) {
  const auto check = [=](const std::string& text) {
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    const bool valid = !text.empty() && *end == '\0' && value >= least && value <= most;
    return valid ? "" : fmt::format("'{}' is not a number from {:g} to {:g}", text, least, most);
  };
  return {check, ""};
}

void add_limit_options(CLI::App& command, power::SimulationSettings& settings) {
  command
      .add_option("--max-latency", settings.max_latency_s,
                  "The most seconds that a request may wait")
      ->check(number_between(0, 1e9));
  command
      .add_option("--delay-price", settings.delay_price_w,
                  "The joules that a second of waking up is worth")
      ->check(number_between(0, 1e12));
  command
      .add_option("--cycles-per-day", settings.cycles_per_day,
                  "The most sleeps in any 24 hours, in place of the device's; inf for no limit")
      ->check(number_between(0, INFINITY));
}

void add_trace_options(CLI::App& command, power::TraceOptions& options) {
  const auto add = [&](const std::string& name, auto& value, const std::string& help) {
    return command.add_option(name, value, help)->group("Where a trace does not say");
  };
  add("--format", options.format, "csv, msr, blkparse, fio or pcap");
  add("--time-unit", options.time_unit, "ns, us, ms, s, min or h");
  add("--date-order", options.date_order, "dmy or mdy");
  add("--time-column", options.time_column, "The column of arrivals, by title or position");
  add("--duration-column", options.duration_column, "The column of service times");
  add("--signal-column", options.signal_column,
      "The column of a sampled busy or idle signal, or none");
  add("--busy-above", options.busy_above_percent, "The busy percentage that counts as a request")
      ->check(number_between(0, 100));
  add("--disk", options.disk, "The disk to keep, in a trace of several; or all");
}

void refuse_timeline_over(const std::string& timeline, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    if (std::error_code absent; std::filesystem::equivalent(input, timeline, absent)) {
      throw InputError("--timeline would replace {}", input);
    }
  }
}

void add_power(CLI::App& app) {
  CLI::App* power = app.add_subcommand("power", "Learn when to put an idle device to sleep");
  power->require_subcommand(1);
  add_power_simulate(*power);
  add_power_capture(*power);
  add_power_govern(*power);
  add_power_status(*power);
  add_power_devices(*power);
  add_power_registers(*power);
}

}  // namespace poise::cli

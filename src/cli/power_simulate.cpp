#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "cli/page_files.hpp"
#include "cli/power.hpp"
#include "kernels/team.hpp"
#include "power/simulate.hpp"
#include "power/summary.hpp"
#include "power/timeline.hpp"
#include "report/power_page.hpp"

namespace poise::cli {
namespace {

struct SimulateArguments {
  std::vector<std::string> traces;
  std::vector<std::string> devices;
  std::vector<std::string> policies;
  std::string baseline = "always-on";
  std::string timeline;
  PageFiles report;
  power::TraceOptions reading;
  power::SimulationSettings settings;
  bool json = false;
};

power::SimulationSettings settings_of(const SimulateArguments& arguments) {
  power::SimulationSettings settings = arguments.settings;
  settings.threads = available_cores();
  settings.baseline = power::find_policy(arguments.baseline);
  for (const std::string& name : arguments.policies) {
    settings.policies.push_back(power::find_policy(name));
  }
  for (int kind = 0; arguments.policies.empty() && kind < power::kUsualPolicies; ++kind) {
    settings.policies.push_back(static_cast<power::PolicyKind>(kind));
  }
  return settings;
}

power::DecisionSink both(const power::DecisionSink& first, const power::DecisionSink& second) {
  if (!first || !second) return first ? first : second;
  return [=](const power::Decision& decision) {
    first(decision);
    second(decision);
  };
}

void run_simulate(const SimulateArguments& arguments) {
  const power::SimulationSettings settings = settings_of(arguments);
  std::vector<power::Device> devices(arguments.devices.size());
  std::ranges::transform(arguments.devices, devices.begin(), power::load_device);

  std::optional<power::Timeline> timeline;
  if (!arguments.timeline.empty()) {
    refuse_timeline_over(arguments.timeline, arguments.traces);
    refuse_timeline_over(arguments.timeline, arguments.devices);
    timeline.emplace(arguments.timeline);
  }
  std::optional<report::PowerReport> report;
  if (!arguments.report.html.empty()) {
    arguments.report.prepare();
    report.emplace();
  }
  const auto watcher = [&](const power::Run& run, power::PolicyKind kind) {
    const bool wanted = arguments.policies.empty()
                            ? kind == power::PolicyKind::kSarsa || kind == power::PolicyKind::kLearn
                            : std::ranges::count(settings.policies, kind) > 0;
    return both(timeline && wanted ? timeline->sink_for(run, kind) : nullptr,
                report ? report->sink_for(kind) : nullptr);
  };

  std::vector<power::Run> runs;
  for (const std::string& path : arguments.traces) {
    const auto more =
        power::simulate(power::trace_file(path, arguments.reading), devices, settings, watcher);
    runs.insert(runs.end(), more.begin(), more.end());
    if (std::ranges::all_of(settings.policies, [&](auto kind) { return runs.back().find(kind); }))
      continue;
    fmt::print(stderr, "poise: best-timeout is left out, as it must read {} twice\n", path);
  }
  if (timeline) timeline->commit();
  if (report) arguments.report.write(report->page(runs, settings));
  fmt::print("{}", arguments.json ? power::summary_json(runs, settings)
                                  : power::summary_text(runs, devices.size(), settings));
}

}  // namespace

void add_power_simulate(CLI::App& power) {
  auto arguments = std::make_shared<SimulateArguments>();
  power::SimulationSettings& settings = arguments->settings;
  CLI::App* command = power.add_subcommand("simulate", "Compare sleep policies on request traces");
  command->add_option("TRACE", arguments->traces, "Trace files, or - for standard input")
      ->required();
  command
      ->add_option("--device", arguments->devices,
                   "Device files, or names from `poise power devices`")
      ->required()
      ->delimiter(',')
      ->allow_extra_args(false);
  command
      ->add_option("--policy,--policies", arguments->policies,
                   fmt::format("Only these: {}", fmt::join(power::kPolicyNames, ", ")))
      ->delimiter(',')
      ->allow_extra_args(false);
  command->add_option("--baseline", arguments->baseline, "The policy that savings are against")
      ->capture_default_str();
  command
      ->add_option("--timeout", settings.timeout_s, "Seconds for `timeout`, in place of break-even")
      ->check(number_between(0, 1e9));
  add_limit_options(*command, settings);
  command
      ->add_option("--interval,--poll", settings.poll_s,
                   "Seconds between readings of the counters, to decide as the governor does")
      ->check(number_between(0, 86'400));
  command->add_option("--timeline", arguments->timeline,
                      "A CSV file for each decision of sarsa and learn, or of each --policy");
  arguments->report.add_to(*command, "--report");
  command->add_flag("--json", arguments->json, "Print one JSON object");
  add_trace_options(*command, arguments->reading);
  command->callback([arguments] { run_simulate(*arguments); });
}

}  // namespace poise::cli

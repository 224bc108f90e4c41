#include "experiment/sweep.hpp"

#include <fmt/core.h>

#include <memory>

#include "cli/cells.hpp"
#include "cli/commands.hpp"
#include "cli/config_flags.hpp"
#include "cli/gpu_use.hpp"
#include "cli/interrupt.hpp"
#include "cli/meter_options.hpp"
#include "cli/progress_bar.hpp"
#include "experiment/sweep_results.hpp"
#include "measure/cost_files.hpp"
#include "measure/summary.hpp"
#include "support/error.hpp"
#include "support/folders.hpp"
#include "support/text_table.hpp"

namespace poise::cli {
namespace {

struct SweepFlags {
  ConfigFlags config;
  SweepPlan plan;
  std::vector<std::string> grid;
  std::string shard = "0/1";
  std::string out;
  std::string resume;
  std::vector<std::string> merge;
  measure::MeterOptions meter;
};

std::string estimate_cell(const Json& estimate, int decimals, double scale = 1) {
  std::string centre = number_cell(estimate.front(), decimals, scale);
  if (estimate["low"].is_null() && estimate["high"].is_null()) return centre;
  return fmt::format("{} [{}, {}]", centre, number_cell(estimate["low"], decimals, scale),
                     number_cell(estimate["high"], decimals, scale));
}

void print_sweep(const SweepPlan& plan, const Json& summary) {
  TextTable table = {plan.keys};
  table[0].insert(table[0].end(), {"runs", "solved %", "steps to solve", "evaluation return",
                                   "successes %", "s a run"});
  for (std::size_t i = 0; i < plan.points.size(); ++i) {
    const Json& point = summary["points"][i];
    std::vector<std::string>& row = table.emplace_back(plan.points[i].values);
    const std::int64_t diverged = point["diverged"];
    row.insert(
        row.end(),
        {number_cell(point["runs"]) + (diverged > 0 ? fmt::format(" ({} diverged)", diverged) : ""),
         estimate_cell(point["solved_share"], 0, 100), estimate_cell(point["steps_to_solve"], 0),
         estimate_cell(point["eval_return"], 1), number_cell(point["eval_success_share"], 2, 100),
         number_cell(point["run_seconds"]["median"], 3)});
  }
  fmt::print("{}\nMedians over seeds, with 95% intervals. {} of {} runs are done, in {}\n",
             aligned_text(table, plan.keys.size()), summary["runs"].get<std::int64_t>(),
             plan.members(), summary["sweep"].get<std::string>());
}

void report_sweep(const SweepFlags& flags, const SweepPlan& plan,
                  const std::filesystem::path& folder, const Json& this_call) {
  Json summary = summarise_sweep(folder, plan);
  summary["sweep"] = folder.string();
  summary.update(this_call);
  if (flags.config.json) {
    fmt::print("{}", json_text(summary));
  } else {
    print_sweep(plan, summary);
    if (!summary["cost"].is_null()) fmt::print("{}", measure::cost_text(summary["cost"]));
  }
}

SweepPlan planned(const SweepFlags& flags, const Assignments& given,
                  const std::optional<Supplied>& supplied) {
  const auto varies_env = [](const std::string& axis) { return axis.starts_with("env="); };
  if (!supplied && std::ranges::none_of(flags.grid, varies_env)) require_env(given);
  SweepPlan plan = flags.plan;
  plan.set_grid(supplied ? supplied->settings_with(given) : given, flags.grid);
  return plan;
}

/// Runs what is left of the sweep under the meter, and gives the facts of this call.
Json measured_sweep(const SweepPlan& plan, const std::filesystem::path& folder,
                    const SweepOptions& options, measure::Meter& meter,
                    const std::atomic<bool>& stop) {
  const auto [index, count] = options.shard;
  const std::string tag = count > 1 ? fmt::format("-shard-{}-of-{}", index, count) : "";
  const std::filesystem::path telemetry = measure::next_telemetry(folder, tag);
  const bool first_sitting = telemetry.stem() == "telemetry" + tag;
  meter.measure_idle(stop);
  meter.start(telemetry);
  const Stopwatch stopwatch;
  const SweepWork work = run_sweep(plan, folder, options, stop);
  Json facts = {{"seconds", stopwatch.seconds()},
                {"new_runs", work.runs},
                {"threads", options.threads},
                {"cost", nullptr}};
  if (work.runs == 0 && !stop) {
    std::filesystem::remove(telemetry);
    return facts;
  }

  const auto sweep_again = [&] {
    const std::filesystem::path scratch = folder / (".repeat" + tag);
    std::filesystem::remove_all(scratch);
    make_folder(scratch);
    run_sweep(plan, scratch, {options.shard, options.threads}, stop);
    std::filesystem::remove_all(scratch);
    return !stop;
  };
  // Runs that an interruption split are paid for in one sitting and counted in another.
  const bool whole =
      first_sitting && !stop && work.runs == (plan.members() - index + count - 1) / count;
  measure::Cost cost = whole ? meter.stop_or_repeat(sweep_again) : meter.stop();
  if (whole) {
    cost.work.episodes = work.episodes;
    cost.work.steps = work.steps;
    cost.work.solved = work.solved;
  } else {
    cost.notes.emplace_back("this is the cost of a part of the sweep");
  }
  facts["cost"] = measure::cost_json(cost);
  measure::save_cost(folder, facts["cost"]);
  return facts;
}

void sweep(const SweepFlags& flags) {
  const Assignments given = flags.config.assignments();
  if (!given.empty() && (!flags.merge.empty() || !flags.resume.empty())) {
    throw InputError("--merge and --resume take the settings from the sweep's folder; give none");
  }
  if (!flags.merge.empty()) {
    const std::string folder = flags.out.empty() ? flags.merge.front() : flags.out;
    return report_sweep(flags, merge_sweeps({flags.merge.begin(), flags.merge.end()}, folder),
                        folder, Json::object());
  }

  const std::atomic<bool>& stop = catch_interrupts();
  const std::optional<Supplied> supplied = flags.config.supplied();
  SweepPlan plan =
      flags.resume.empty() ? planned(flags, given, supplied) : SweepPlan::read(flags.resume);
  plan.supply(supplied);
  const int threads = threads_that_fit(plan, flags.config.threads);
  measure::Meter meter(uses_gpu(plan) ? start_using_gpu(flags.meter) : flags.meter);
  ProgressBar bar;
  const SweepOptions options = {
      Shard::parse(flags.shard), threads, [&](std::int64_t done, std::int64_t total) {
        bar.show(static_cast<double>(done) / static_cast<double>(total),
                 [&] { return fmt::format("{} of {} runs", done, total); });
      }};
  std::filesystem::path folder = flags.resume.empty() ? flags.out : flags.resume;
  if (folder.empty()) folder = plan.make_default_folder();
  plan.settle_in(folder);

  const Json this_call = measured_sweep(plan, folder, options, meter, stop);
  bar.erase();
  report_sweep(flags, plan, folder, this_call);
  exit_if_interrupted();
}

}  // namespace

void add_sweep_command(CLI::App& app) {
  const auto flags = std::make_shared<SweepFlags>();
  CLI::App& command =
      *app.add_subcommand("sweep", "Compare settings over many seeds, on all cores");
  flags->config.add_for_training_to(command);
  const std::array plan_options = {
      command.add_option("--seeds", flags->plan.seeds, "How many, counting up from --seed (10)")
          ->check(CLI::Range(std::int64_t{1}, SweepPlan::kMaxMembers).description(""))
          ->type_name("N"),
      command.add_option("--grid", flags->grid, "Try each value; several grids are crossed")
          ->type_name("KEY=A,B,...")
          ->allow_extra_args(false),
      command
          .add_option("--eval-episodes", flags->plan.eval_episodes, "For each run's policy (100)")
          ->check(CLI::Range(0, 1'000'000).description(""))
          ->type_name("N"),
      command.add_flag("--keep-runs", flags->plan.keep_runs, "Give each run a whole run folder")};
  CLI::Option* out =
      command.add_option("--out", flags->out, "The sweep's folder; the same command goes on in it")
          ->type_name("DIR");
  CLI::Option* shard =
      command.add_option("--shard", flags->shard, "Do only every Nth run")->type_name("I/N");
  CLI::Option* resume = command.add_option("--resume", flags->resume, "Go on with a sweep")
                            ->type_name("DIR")
                            ->excludes(out);
  CLI::Option* merge =
      command.add_option("--merge", flags->merge, "Gather shards' results into --out or the first")
          ->type_name("DIR")
          ->excludes(resume)
          ->excludes(shard);
  for (CLI::Option* option : plan_options) option->excludes(resume)->excludes(merge);
  add_meter_options(command, flags->meter);
  command.callback([flags] { sweep(*flags); });
}

}  // namespace poise::cli

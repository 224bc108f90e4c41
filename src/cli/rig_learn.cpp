#include <fmt/core.h>

#include <memory>
#include <optional>

#include "cli/config_flags.hpp"
#include "cli/interrupt.hpp"
#include "cli/meter_options.hpp"
#include "cli/rig_session.hpp"
#include "drive/drive.hpp"
#include "drive/rig_environment.hpp"
#include "experiment/sitting.hpp"
#include "measure/summary.hpp"
#include "support/error.hpp"
#include "train/presets.hpp"
#include "train/resolve.hpp"
#include "train/run.hpp"

namespace poise::cli {
namespace {

struct LearnFlags {
  ConfigFlags config;
  std::string rig;
  std::string out;
  std::string from;
  std::string resume;
  measure::MeterOptions meter;
};

/// The preset `on-rig`, then the rig's model, then the flags.
Config learning_config(const LearnFlags& flags, const drive::RigFile& file,
                       const std::optional<PolicyFile>& policy) {
  Assignments base = preset("on-rig");
  Assignments model = file.model_settings();
  // The model may be a simulated run's settings, whose validation would take days here.
  std::erase_if(model, [](const Assignment& entry) { return !entry.key.starts_with("rig."); });
  if (!policy) return resolve(base + model + flags.config.assignments());
  std::erase_if(base, [](const Assignment& entry) { return entry.key.starts_with("rig."); });
  std::erase_if(model, [](const Assignment& entry) { return entry.key == "rig.force_levels"; });
  return transfer_config(*policy, base + model + flags.config.assignments());
}

void print_learning(const Json& summary, const Run& run) {
  const std::string status = summary["status"];
  fmt::print(
      "{} after {} steps and {} episodes, in {:.0f} s at the rig: {:.0f} s of learning, {:.0f} s "
      "of validation, and the rest between episodes.\n",
      status == "solved" ? "Solved" : "Stopped " + status, summary["steps"].get<std::int64_t>(),
      summary["episodes"].get<std::int64_t>(), summary["rig"]["seconds"].get<double>(),
      summary["rig"]["learning_s"].get<double>(), summary["rig"]["validation_s"].get<double>());
  fmt::print("{}{}Saved in {}{}\n", timing_text(summary["rig"]["timing"]),
             measure::cost_text(summary["cost"]), run.folder().string(),
             run.trainer().finished() ? "" : "; go on with --resume");
}

void learn_on_rig(const LearnFlags& flags) {
  measure::Meter meter(flags.meter);
  const auto file = drive::RigFile::read(flags.rig);
  RigSettings model = drive::model_config(file).rig;
  std::optional<PolicyFile> policy;
  if (!flags.from.empty()) {
    drive::check_suits_rig(resolve(policy.emplace(flags.from).settings()), model, flags.from);
  }
  const auto environment = std::make_shared<drive::RigEnvironment>(operator_at_terminal());

  std::optional<Run> run;
  if (!flags.resume.empty()) {
    run.emplace(Run::resume(flags.resume, flags.config.assignments(), 1, environment));
  }
  Config config = run ? run->trainer().config() : learning_config(flags, file, policy);
  flags.config.require_sets_used(config);
  drive::check_suits_rig(config, model, "the learner");
  config.external = environment;
  model.velocity_smoothing = config.rig.velocity_smoothing;
  RigSession session(file, model);
  environment->attach(session.rig, config.rig);
  if (!run) run.emplace(Run::start(config, flags.out, 1, policy ? &*policy : nullptr));

  const auto show = [&](const TrainingNews& news) {
    for (const EpisodeRecord& episode : news.episodes) {
      fmt::print(stderr, "Episode {} lasted {:.1f} s.\n", episode.episode,
                 episode.length * double{model.period_s});
    }
    for (const Validation& validation : news.validations) {
      fmt::print(stderr, "Validation lasted {:.1f} s.\n",
                 validation.score.mean_steps() * model.period_s);
    }
  };
  Json summary = train_and_measure({}, *run, meter, catch_interrupts(), show,
                                   [&](Json& facts) { facts["rig"] = environment->times(); });
  summary["run"] = run->folder().string();
  flags.config.json ? fmt::print("{}", json_text(summary)) : print_learning(summary, *run);
  if (!run->trainer().finished()) exit_if_interrupted();
}

}  // namespace

void add_rig_learn(CLI::App& rig) {
  const auto flags = std::make_shared<LearnFlags>();
  CLI::App& command = *rig.add_subcommand("learn", "Learn a policy on the rig itself");
  add_rig_option(command, flags->rig);
  flags->config.add_for_training_to(command);
  command.remove_option(command.get_option("ENV"));
  command.remove_option(command.get_option("--threads"));
  add_meter_options(command, flags->meter);
  // Work at a real rig cannot be repeated unattended.
  for (const char* name : {"--repeat", "--repeat-for"})
    command.remove_option(command.get_option(name));
  CLI::Option* out =
      command.add_option("--out", flags->out, "The run folder; by default a new one under runs/")
          ->type_name("RUN");
  CLI::Option* from =
      command.add_option("--from", flags->from, "Start from this policy")->type_name("POLICY");
  command.add_option("--resume", flags->resume, "Go on with a run from its checkpoint")
      ->type_name("RUN")
      ->excludes(out)
      ->excludes(from);
  command.callback(until_interrupted([flags] { learn_on_rig(*flags); }));
}

}  // namespace poise::cli

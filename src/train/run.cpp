#include "train/run.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>

#include "support/error.hpp"
#include "support/folders.hpp"
#include "train/checkpoint.hpp"
#include "train/machine.hpp"
#include "train/policy.hpp"
#include "train/resolve.hpp"
#include "train/settings.hpp"

namespace poise {
namespace {

constexpr int kRunFormat = 1;
constexpr const char* kConfigName = "config.toml";
constexpr const char* kCheckpointName = "checkpoint.safetensors";
constexpr const char* kSummaryName = "summary.json";

bool among(std::string_view key, std::initializer_list<std::string_view> keys) {
  return std::ranges::find(keys, key) != keys.end();
}

/// Time is kept out of the checkpoint, so that equal runs have equal checkpoints.
double seconds_so_far(const std::filesystem::path& summary_path) {
  constexpr std::size_t kMaxBytes = 1 << 24;
  if (!std::filesystem::exists(summary_path)) return 0;
  const Json summary = parse_json(read_file(summary_path, kMaxBytes), false);
  if (!summary.contains("seconds") || !summary["seconds"].is_number()) {
    throw InputError("{} is damaged; delete it to resume with the time counted from 0",
                     summary_path.string());
  }
  return summary["seconds"];
}

}  // namespace

Run::Run(Trainer trainer, std::filesystem::path folder)
    : trainer_(std::move(trainer)),
      folder_(std::move(folder)),
      episodes_(folder_ / "episodes.csv"),
      validations_(folder_ / "validations.csv") {
  remove_drafts(folder_);
}

bool Run::exists(const std::filesystem::path& folder) {
  return std::filesystem::exists(folder / kConfigName);
}

Assignments Run::settings(const std::filesystem::path& folder) {
  return assignments_in_file(folder / kConfigName);
}

Run Run::start(const Config& config, const std::filesystem::path& folder, int max_threads,
               const PolicyFile* start_from) {
  Trainer trainer(config, max_threads);
  if (start_from != nullptr) trainer.start_from(*start_from);

  const auto refuse_if_used = [](const std::filesystem::path& path) {
    if (holds_work(path)) {
      throw InputError("{} is not empty; name another folder, or go on with --resume",
                       path.string());
    }
  };
  if (!folder.empty()) {
    make_folder(folder);
    refuse_if_used(folder);
  }
  Run run(std::move(trainer),
          folder.empty() ? make_numbered_folder(fmt::format("runs/{}-{}-seed{}", config.env_name(),
                                                            name_of(config.algo), config.seed))
                         : folder);
  // Another run may have come and gone before we held the lock.
  refuse_if_used(run.folder_);
  // The settings alone would start it again from nothing.
  if (start_from != nullptr) run.checkpoint();
  write_file(run.folder_ / kConfigName, config_text(config));
  run.rewind_logs();
  return run;
}

Run Run::resume(const std::filesystem::path& folder, const Assignments& given, int max_threads,
                std::shared_ptr<External> external) {
  if (!exists(folder))
    throw InputError("{} is not a run: it has no {}", folder.string(), kConfigName);
  Assignments stored = settings(folder);
  const Config before = resolve(stored);
  // Another task would make nonsense of the stored settings before they could be compared.
  for (const Assignment& assignment : given) {
    if (assignment.key == "env" && resolve({assignment}).env != before.env) {
      throw InputError("{} is a run on {}", folder.string(), before.env_name());
    }
  }
  // A run that had no validation needs one to know when it is solved.
  if (before.train.validate_every == 0 && !before.train.stop_when_solved) {
    std::erase_if(stored, [](const Assignment& one) { return one.key == "train.validate_every"; });
  }
  Config config = resolve(stored + given);
  config.external = std::move(external);
  const std::vector<std::string_view> changed = differences(before, config);
  for (const std::string_view key : changed) {
    if (setting_applies(before, key) &&
        !among(key, {"train.max_steps", "train.max_episodes", "train.stop_when_solved",
                     "train.validate_every", "train.checkpoint_s", "backend"})) {
      throw InputError("a resumed run cannot change {}; start a new one with --from", key);
    }
  }

  Run run(Trainer(config, max_threads), folder);
  run.earlier_seconds_ = seconds_so_far(folder / kSummaryName);
  if (std::filesystem::exists(folder / kCheckpointName)) {
    load_checkpoint(folder / kCheckpointName, std::bind_front(&Run::visit_state, &run));
    run.trainer_.restored();
  } else if (std::filesystem::exists(folder / kPolicyFileName)) {
    throw InputError("{} has lost its {}; start a new run from its policy with --from",
                     folder.string(), kCheckpointName);
  }
  run.rewind_logs();
  if (!changed.empty()) write_file(folder / kConfigName, config_text(config));
  return run;
}

Json Run::train(const std::atomic<bool>& stop,
                const std::function<void(const TrainingNews&)>& on_news,
                const std::function<void(Json&)>& complete) {
  stopwatch_ = {};
  trainer_.run(stop, {[&](const TrainingNews& news) {
                        log(news);
                        if (on_news) on_news(news);
                      },
                      [&] { save(); }});
  return save(complete);
}

void Run::rewind_logs() {
  episodes_.cut_to(episodes_bytes_);
  validations_.cut_to(validations_bytes_);
  if (episodes_bytes_ == 0) episodes_.append("episode,step,length,return,epsilon,loss\n");
  if (validations_bytes_ == 0) validations_.append("step,episodes,successes,mean_return,passed\n");
}

void Run::log(const TrainingNews& news) {
  std::string rows;
  for (const EpisodeRecord& record : news.episodes) {
    fmt::format_to(std::back_inserter(rows), FMT_COMPILE("{},{},{},{},{},{}\n"), record.episode,
                   record.step, record.length, static_cast<float>(record.total_reward),
                   record.epsilon, record.loss);
  }
  episodes_.append(rows);
  for (const auto& [step, score, passed] : news.validations) {
    validations_.append(fmt::format("{},{},{},{},{:d}\n", step, score.episodes, score.successes,
                                    static_cast<float>(score.mean_return()), passed));
  }
}

void Run::visit_state(TensorVisitor& visit) {
  visit({"log", "episodes_bytes"}, scalar_of(episodes_bytes_));
  visit({"log", "validations_bytes"}, scalar_of(validations_bytes_));
  trainer_.visit_state(visit);
}

void Run::checkpoint() {
  episodes_.sync();
  validations_.sync();
  episodes_bytes_ = episodes_.size();
  validations_bytes_ = validations_.size();
  save_checkpoint(folder_ / kCheckpointName, std::bind_front(&Run::visit_state, this));
}

/// The checkpoint goes first, since the other files can be made again from it.
Json Run::save(const std::function<void(Json&)>& complete) {
  checkpoint();
  const std::string policy = trainer_.policy_bytes();
  if (!policy.empty()) write_file(folder_ / kPolicyFileName, policy);

  const Config& config = trainer_.config();
  Json summary = {{"format", kRunFormat},
                  {"env", config.env_name()},
                  {"algo", name_of(config.algo)},
                  {"seed", config.seed}};
  summary.update(trainer_.summary());
  summary.update({{"seconds", earlier_seconds_ + stopwatch_.seconds()},
                  {"backend", name_of(config.backend)},
                  {"kernels", trainer_.agent().kernels()},
                  {"threads", trainer_.agent().threads()},
                  {"machine", describe_machine()}});
  if (complete) complete(summary);
  write_file(folder_ / kSummaryName, json_text(summary));
  return summary;
}

Config transfer_config(const PolicyFile& policy, const Assignments& given) {
  const Config before = resolve(policy.settings());
  const Config asked = resolve(Assignments{{"algo", name_of(before.algo)}} + given);
  if (asked.env != before.env && !(asked.is_rig() && before.is_rig())) {
    throw InputError("the policy is for {}, not {}", before.env_name(), asked.env_name());
  }
  Config config = resolve_changed(policy.settings(), given);
  // The learner looks as many seconds ahead as before.
  if (!sets(given, "learn.discount") && config.rig.period_s != before.rig.period_s) {
    config.value.discount =
        std::pow(before.value.discount, config.rig.period_s / before.rig.period_s);
  }
  for (const std::string_view key : differences(before, config)) {
    if (setting_applies(before, key) &&
        among(key, {"learn.ranges", "episode.past_actions", "rig.force_levels",
                    "external.observations", "external.states", "external.actions", "dqn.hidden",
                    "dqn.activation", "tabular.buckets", "tabular.tilings"})) {
      throw InputError("{} belongs to the policy, and cannot change with --from", key);
    }
  }
  return config;
}

}  // namespace poise

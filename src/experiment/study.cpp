#include "experiment/study.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/error.hpp"
#include "support/names.hpp"
#include "support/stopwatch.hpp"
#include "train/environment.hpp"
#include "train/presets.hpp"
#include "train/resolve.hpp"
#include "train/trainer.hpp"

namespace poise {
namespace {

constexpr std::array<std::string_view, 7> kStudyLearners = {
    "study-q", "study-linear", "study-dqn", "study-dqn-target", "q", "sarsa", "dqn"};

struct StudyRun {
  std::string learner;
  Config config;
};

void shrink_episodes(Config& config, double share) {
  for (std::int64_t* count : {&config.train.max_episodes, &config.explore.warmup_episodes,
                              &config.explore.decay_after_episodes}) {
    *count = static_cast<std::int64_t>(std::ceil(static_cast<double>(*count) * share));
  }
}

std::vector<StudyRun> plan_study(const StudyOptions& options) {
  std::vector<std::string_view> learners(kStudyLearners.begin(), kStudyLearners.end());
  if (!options.only.empty()) learners.clear();
  for (const std::string& name : options.only) {
    learners.push_back(kStudyLearners[find_name("learner", name, kStudyLearners)]);
  }
  std::vector<StudyRun> runs;
  for (const std::string_view learner : learners) {
    const Assignments base =
        learner.starts_with("study") ? preset(learner) : Assignments{{"algo", learner}};
    for (const char* backend : {"scalar", "simd"}) {
      Config config = resolve(base + options.given + Assignments{{"backend", backend}});
      if (!config.is_rig()) throw InputError("the study is on rig or rig-study");
      shrink_episodes(config, options.share);
      runs.push_back({std::string(learner), config});
    }
  }
  return runs;
}

/// The study judged its learners by their training episodes. We add starts that they never saw.
Json judge(const Trainer& trainer, const std::vector<EpisodeRecord>& episodes, int threads) {
  constexpr int kEvaluationEpisodes = 100;
  const double period_s = facts_of(make_environment(trainer.config())).period_s;
  Json figures = {{"last_tenth_mean_return", nullptr},
                  {"longest_episode_s", nullptr},
                  {"eval_episodes", kEvaluationEpisodes},
                  {"eval_successes", nullptr},
                  {"eval_mean_balance_s", nullptr}};
  if (!episodes.empty()) {
    const std::span last_tenth = std::span(episodes).last((episodes.size() + 9) / 10);
    double total = 0;
    for (const EpisodeRecord& episode : last_tenth) total += episode.total_reward;
    figures["last_tenth_mean_return"] = total / static_cast<double>(last_tenth.size());
    figures["longest_episode_s"] =
        period_s * std::ranges::max(episodes, {}, &EpisodeRecord::length).length;
  }
  if (std::string policy = trainer.policy_bytes(); !policy.empty()) {
    const Score score = evaluate(trainer.config(), PolicyFile(std::move(policy), "the policy"),
                                 kEvaluationEpisodes, threads);
    figures["eval_successes"] = score.successes;
    figures["eval_mean_balance_s"] = period_s * score.mean_steps();
  }
  return figures;
}

}  // namespace

Json run_study(const StudyOptions& options, const std::atomic<bool>& stop) {
  Json results = Json::array();
  for (const StudyRun& run : plan_study(options)) {
    const std::string_view backend = name_of(run.config.backend);
    const Stopwatch stopwatch;
    Trainer trainer(run.config, 1);
    std::vector<EpisodeRecord> episodes;
    trainer.run(stop, {[&](const TrainingNews& news) {
                  episodes.insert(episodes.end(), news.episodes.begin(), news.episodes.end());
                  options.on_progress(fmt::format("{} ({})", run.learner, backend),
                                      trainer.progress());
                }});
    if (!trainer.finished()) break;
    Json result = {
        {"learner", run.learner}, {"backend", backend}, {"seconds", stopwatch.seconds()}};
    result.update(trainer.summary());
    result.update(judge(trainer, episodes, options.threads));
    results.push_back(result);
  }
  return results;
}

}  // namespace poise

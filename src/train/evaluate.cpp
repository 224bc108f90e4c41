#include "train/evaluate.hpp"

#include <algorithm>
#include <vector>

#include "support/error.hpp"
#include "support/parallel.hpp"
#include "train/external_episode.hpp"
#include "train/lockstep.hpp"
#include "train/policy.hpp"
#include "train/resolve.hpp"

namespace poise {
namespace {

template <class Env>
[[gnu::flatten]] Score play_side_by_side(const Env& env, const EpisodeSettings& settings,
                                         const Actor& actor, const EpisodeSet& set) {
  const int width = Episode<Env>::kObserved + settings.past_actions;
  auto live = static_cast<int>(std::min<std::int64_t>(set.count, Policy::kBatch));
  std::vector<Episode<Env>> episodes(live);
  std::vector<Episode<Env>*> lanes;
  std::vector<float> inputs(episodes.size() * width);
  std::vector<int> actions(episodes.size());

  std::int64_t started = 0;
  const auto start = [&](Episode<Env>& episode) {
    episode.start(env, random_for(set.seed, set.stream, set.first + started++));
  };
  for (Episode<Env>& episode : episodes) {
    start(episode);
    lanes.push_back(&episode);
  }

  Score score;
  while (live > 0) {
    for (int i = 0; i < live; ++i) {
      const float* observation = lanes[i]->observation();
      for (int k = 0; k < Episode<Env>::kObserved; ++k) inputs[i * width + k] = observation[k];
      for (int k = Episode<Env>::kObserved; k < width; ++k) inputs[i * width + k] = observation[k];
    }
    actor(inputs.data(), live, actions.data());

    int going_on = 0;
    for (int first = 0; first < live; first += kLockstepLanes) {
      const std::span group =
          std::span(lanes).subspan(first, std::min(kLockstepLanes, live - first));
      step_in_lockstep<Env>(env, settings, group, &actions[first],
                            [&](int i, const Transition& step) {
                              Episode<Env>& episode = *group[i];
                              if (step.ends_episode()) {
                                score += Score::of_episode(episode.total_reward(), episode.steps(),
                                                           episode.succeeded(step));
                                if (started == set.count) return;
                                start(episode);
                              }
                              lanes[going_on++] = &episode;
                            });
    }
    live = going_on;
  }
  return score;
}

Score play_in_turn(const Config& config, const Actor& actor, const EpisodeSet& set) {
  const ExternalTask task(config, set.stream);
  Episode<ExternalTask> episode;
  Score score;
  for (std::int64_t i = 0; i < set.count; ++i) {
    episode.start(task, random_for(set.seed, set.stream, set.first + i));
    Transition step{};
    while (!step.ends_episode()) {
      int action = 0;
      actor(episode.observation(), 1, &action);
      step = episode.step(task, config.episode, action);
    }
    score +=
        Score::of_episode(episode.total_reward(), episode.steps(), episode.succeeded(task, step));
  }
  return score;
}

}  // namespace

Score play(const Config& config, const Actor& actor, const EpisodeSet& episodes) {
  if (config.external) return play_in_turn(config, actor, episodes);
  return std::visit(
      [&](const auto& env) { return play_side_by_side(env, config.episode, actor, episodes); },
      make_environment(config));
}

Score evaluate(const Config& config, const PolicyFile& file, std::int64_t episodes, int threads,
               const std::atomic<bool>& stop) {
  // The parts, and so the order of the sums, depend on the number of episodes alone.
  constexpr std::int64_t kMaxParts = 4096;
  const std::int64_t parts = std::min((episodes + Policy::kBatch - 1) / Policy::kBatch, kMaxParts);
  std::vector<Score> scores(parts);
  share_out(parts, config.external ? 1 : threads, [&](WorkQueue& queue) {
    Policy policy(config, file);
    const Actor actor = [&](const float* inputs, int count, int* actions) {
      if (stop) throw Stopped();
      policy.act(inputs, count, actions);
    };
    while (const auto part = queue.next()) {
      const std::int64_t first = episodes * *part / parts;
      scores[*part] = play(config, actor,
                           {static_cast<std::uint64_t>(config.seed), Stream::kEvaluation, first,
                            episodes * (*part + 1) / parts - first});
    }
  });
  Score total;
  for (const Score& score : scores) total += score;
  return total;
}

Config evaluation_config(const PolicyFile& file, const Assignments& changes) {
  Config changed = resolve_changed(file.settings(), changes);
  for (const std::string_view key : differences(resolve(file.settings()), changed)) {
    const bool of_the_world = key.starts_with("rig.") || key == "episode.time_limit";
    if ((!of_the_world || key == "rig.force_levels") && key != "seed" && key != "backend") {
      throw InputError(
          "{} belongs to the policy or its training; evaluation can change only "
          "episode.time_limit and the rig",
          key);
    }
  }
  return changed;
}

}  // namespace poise

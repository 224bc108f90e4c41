#include "train/supplied.hpp"

#include <algorithm>
#include <cmath>

#include "support/error.hpp"
#include "train/external_episode.hpp"
#include "train/resolve.hpp"

namespace poise {
namespace {

constexpr int kNoTimeLimit = 1'000'000'000;

/// What random play comes across.
struct Survey {
  std::vector<Range> seen;
  /// The size of the largest discounted return from any step.
  double largest_value = 0;
  int longest_episode = 0;
  bool cuts_itself = false;

  void note(const float* observation, int count) {
    if (seen.empty()) seen.assign(observation, observation + count);
    for (int i = 0; i < count; ++i) {
      seen[i] = {std::min(seen[i].low, observation[i]), std::max(seen[i].high, observation[i])};
    }
  }

  void note(const std::vector<float>& rewards, float discount) {
    double value = 0;
    for (std::size_t step = rewards.size(); step-- > 0;) {
      value = rewards[step] + discount * value;
      largest_value = std::max(largest_value, std::abs(value));
    }
  }
};

Survey play_at_random(const Config& config) {
  constexpr int kFewestSteps = 2000;
  constexpr int kMostSteps = 10'000;
  constexpr int kEnoughEpisodes = 10;
  const ExternalTask task(config, Stream::kTraining);
  // Held actions reach further in a system with inertia.
  Exploration chance({.start = 1, .end = 1, .hold = 20}, task.settings.actions);
  const auto enough = [&] {
    return chance.steps() >= (chance.episodes() < kEnoughEpisodes ? kMostSteps : kFewestSteps);
  };
  Survey survey;
  Episode<ExternalTask> episode;
  while (!enough()) {
    episode.start(task, random_for(0, Stream::kExploration, chance.episodes()));
    survey.note(episode.observation(), task.settings.observations);
    std::vector<float> rewards;
    while (episode.under_way() && !enough()) {
      const Transition step = episode.step(task, config.episode, chance.choose());
      chance.advance(step.ends_episode());
      survey.note(step.next_observation, task.settings.observations);
      rewards.push_back(step.reward);
      if (step.terminated)
        survey.longest_episode = std::max(survey.longest_episode, episode.steps());
      survey.cuts_itself |= step.truncated;
    }
    survey.note(rewards, config.value.discount);
  }
  return survey;
}

/// Bounds are often far wider than anything that happens, or only there to be finite.
Range usual_range(Range seen, Range bounds) {
  constexpr float kNoBound = 1e6;
  const float size = std::max(-seen.low, seen.high);
  const bool varies = seen.width() > 1e-6F * size && seen.width() > 1e-29F;
  if (bounds.width() > 0 && bounds.width() <= (varies ? 2 * seen.width() : kNoBound)) return bounds;
  const float margin = varies ? 0 : std::max(size, 1.0F);
  return {seen.low - margin, seen.high + margin};
}

std::string sizes_text(const ExternalSettings& task) {
  const auto from = [](int first) { return first == 0 ? "" : fmt::format(" from {}", first); };
  return fmt::format("{} and {} actions{}",
                     task.states > 0
                         ? fmt::format("{} states{}", task.states, from(task.first_state))
                         : fmt::format("{} observed values", task.observations),
                     task.actions, from(task.first_action));
}

}  // namespace

Assignments Supplied::settings_with(const Assignments& given) const {
  // Values of about this size are far above the noise of an update, and soon reached.
  constexpr double kLargestValue = 10;
  Assignments known = declared + given;
  Config config = resolve(known);
  attach_to(config);
  const bool has_ranges = sets(known, "learn.ranges") || config.described.states > 0;
  const bool has_limit = sets(known, "episode.time_limit");
  if (has_ranges && has_limit && sets(known, "external.reward_unit")) return known;

  const int usual_limit = config.episode.time_limit;
  if (!has_limit) config.episode.time_limit = kNoTimeLimit;
  config.described.reward_unit = 1;
  const Survey survey = play_at_random(config);

  Assignments measured = {{"external.reward_unit", survey.largest_value / kLargestValue}};
  if (!has_limit) {
    measured.push_back(
        {"episode.time_limit",
         survey.cuts_itself ? kNoTimeLimit : std::max(usual_limit, 10 * survey.longest_episode)});
  }
  if (!has_ranges) {
    Json ranges = Json::array();
    for (std::size_t i = 0; i < survey.seen.size(); ++i) {
      const Range range = usual_range(survey.seen[i], bounds.empty() ? Range() : bounds[i]);
      ranges.push_back({range.low, range.high});
    }
    measured.push_back({"learn.ranges", ranges});
  }
  return declared + measured + given;
}

void Supplied::attach_to(Config& config) const {
  const ExternalSettings wanted = described_task(config);
  const ExternalSettings own = assigned(declared).described;
  if (sizes_text(wanted) != sizes_text(own)) {
    throw InputError("{} has {}, but the policy is for {}", own.name, sizes_text(own),
                     sizes_text(wanted));
  }
  config.external = instance;
}

Assignments target_of(double total_reward) {
  return {{"train.target_return", total_reward},
          {"external.success", "return"},
          {"external.success_return", total_reward}};
}

}  // namespace poise

#include "train/external_episode.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/error.hpp"
#include "train/environment.hpp"

namespace poise {

ExternalSettings described_task(const Config& config) {
  if (config.env == EnvId::kExternal) return config.described;
  const EnvironmentFacts facts = facts_of(config);
  return {.name = std::string(name_of(config.env)),
          .observations = static_cast<int>(facts.observations.size()),
          .actions = static_cast<int>(facts.action_values.size()),
          .success = facts.goal == Goal::kFinish ? Success::kFinish : Success::kSurvive};
}

ExternalTask::ExternalTask(const Config& config, Stream episodes_for)
    : instance(config.external),
      purpose(episodes_for),
      settings(described_task(config)),
      past_actions(config.episode.past_actions) {
  if (!instance) throw_missing_environment(config);
}

void encode_observation(const ExternalSettings& settings, const float* reported, float* inputs) {
  if (settings.states == 0) {
    for (int i = 0; i < settings.observations; ++i) {
      if (!std::isfinite(reported[i])) {
        throw InputError("value {} of an observation of {} is {}", i, settings.name, reported[i]);
      }
      inputs[i] = reported[i];
    }
    return;
  }
  const float state = reported[0];
  const float index = state - static_cast<float>(settings.first_state);
  if (!(index >= 0 && index < static_cast<float>(settings.states)) || index != std::floor(index)) {
    throw InputError("an observation of {} is {}, where its states are {} to {}", settings.name,
                     state, settings.first_state, settings.first_state + settings.states - 1);
  }
  if (settings.observations == 1) {
    inputs[0] = state;
  } else {
    std::fill_n(inputs, settings.states, 0.0F);
    inputs[static_cast<int>(index)] = 1;
  }
}

void Episode<ExternalTask>::start(const ExternalTask& task, Random random) {
  leave();
  steps_ = 0;
  total_reward_ = 0;
  if (task.settings.reward_unit > 0) reward_unit_ = task.settings.reward_unit;
  for (std::vector<float>& values : seen_) {
    values.assign(task.settings.observations + task.past_actions, 0);
  }
  playing_ = task.instance.get();
  playing_->reset(random.bits(), task.purpose, seen_[0].data());
  encode_observation(task.settings, seen_[0].data(), seen_[0].data());
}

Transition Episode<ExternalTask>::step(const ExternalTask& task, const EpisodeSettings& settings,
                                       int action) {
  const int observed = task.settings.observations;
  const float* before = observation();
  float* after = seen_[++steps_ & 1].data();
  const auto [reward, terminated, truncated] = playing_->step(action, after);
  const bool cut = !terminated && (truncated || steps_ >= settings.time_limit);
  if (terminated || cut) leave();

  if (!std::isfinite(reward)) throw InputError("a reward of {} is {}", task.settings.name, reward);
  encode_observation(task.settings, after, after);
  remember_action(action, task.settings.actions, before + observed, after + observed,
                  settings.past_actions);
  total_reward_ += reward;
  // Until the first reward, any unit would have given the same zeros.
  if (reward_unit_ == 0) reward_unit_ = std::abs(reward);
  return {before, action, reward == 0 ? 0 : reward / reward_unit_, after, terminated, cut};
}

void Episode<ExternalTask>::leave() noexcept {
  if (playing_ != nullptr) std::exchange(playing_, nullptr)->rest();
}

bool Episode<ExternalTask>::succeeded(const ExternalTask& task, const Transition& last) const {
  switch (task.settings.success) {
    case Success::kSurvive:
      return !last.terminated;
    case Success::kFinish:
      return last.terminated;
    case Success::kReturn:
      return total_reward_ >= task.settings.success_return;
    default:
      return false;
  }
}

}  // namespace poise

#include "train/trainer.hpp"

#include <algorithm>

#include "support/stopwatch.hpp"
#include "train/external.hpp"
#include "train/shared_rounds.hpp"

namespace poise {

Trainer::Trainer(Config config, int max_threads)
    : config_(std::move(config)),
      max_threads_(max_threads),
      agent_(make_agent(config_, max_threads)) {}

void Trainer::start_from(const PolicyFile& policy) {
  policy.load(policy_tensors());
  agent_->policy_replaced();
  // It may be good enough already, and should not be lost to further training.
  validated_at_ = -1;
}

void Trainer::run(const std::atomic<bool>& stop, const TrainingHooks& hooks) {
  run_together({this}, stop, hooks);
}

void Trainer::run_together(std::vector<Trainer*> group, const std::atomic<bool>& stop,
                           const TrainingHooks& hooks) {
  Agent& first = *group.front()->agent_;
  try {
    run_slices(std::move(group), stop, hooks);
  } catch (const Stopped&) {
  } catch (...) {
    first.leave_external_episode();
    throw;
  }
  first.leave_external_episode();
}

void Trainer::play_or_salvage(const TrainingHooks& hooks, const std::function<void()>& play) {
  try {
    play();
  } catch (...) {
    agent_->leave_external_episode();
    report_episodes(hooks);
    hooks.on_checkpoint();
    throw;
  }
}

void Trainer::run_slices(std::vector<Trainer*> group, const std::atomic<bool>& stop,
                         const TrainingHooks& hooks) {
  constexpr double kSliceSeconds = 0.004;
  constexpr std::int64_t kLongestSlice = 1 << 18;
  const TrainSettings settings = group.front()->config_.train;
  std::int64_t slice_steps = 1;
  Stopwatch since_checkpoint;
  while (true) {
    for (Trainer* trainer : group) {
      if (trainer->validation_due() && !trainer->finished()) trainer->validate_now(stop, hooks);
    }
    std::erase_if(group, std::mem_fn(&Trainer::finished));
    if (group.empty() || stop) return;

    std::vector<Agent*> agents;
    std::int64_t steps = group.front()->agent_->paces_itself() ? kLongestSlice : slice_steps;
    for (const Trainer* trainer : group) {
      agents.push_back(trainer->agent_.get());
      steps = std::min(steps, trainer->steps_to_next_pause());
    }
    // Neither a validation nor a checkpoint may hold up an external episode.
    Trainer& first = *group.front();
    const bool waiting =
        first.config_.external &&
        (first.validation_owed() || since_checkpoint.seconds() >= settings.checkpoint_s);
    const std::int64_t last_episode =
        waiting ? first.agent_->episodes() + 1 : settings.max_episodes;
    const Stopwatch slice;
    first.play_or_salvage(hooks, [&] { first.agent_->train(agents, steps, last_episode); });
    slice_steps =
        std::min(slice.seconds() < kSliceSeconds ? 2 * steps : (steps + 1) / 2, kLongestSlice);
    for (Trainer* trainer : group) trainer->report_episodes(hooks);

    if (since_checkpoint.seconds() >= settings.checkpoint_s &&
        !first.agent_->in_external_episode()) {
      hooks.on_checkpoint();
      since_checkpoint = {};
    }
  }
}

std::int64_t Trainer::steps_to_next_pause() const {
  const std::int64_t every = config_.train.validate_every;
  const std::int64_t to_limit = config_.train.max_steps - agent_->steps();
  return every > 0 ? std::min(to_limit, every - agent_->steps() % every) : to_limit;
}

void Trainer::report_episodes(const TrainingHooks& hooks) {
  for (const EpisodeRecord& episode : agent_->finished)
    curve_.add(episode.step, episode.total_reward);
  hooks.on_news({.episodes = agent_->finished});
  agent_->finished.clear();
}

void Trainer::validate_now(const std::atomic<bool>& stop, const TrainingHooks& hooks) {
  agent_->leave_external_episode();
  const Actor actor = [&](const float* inputs, int count, int* actions) {
    // An external episode may take minutes.
    if (config_.external && stop) throw Stopped();
    agent_->act(inputs, count, actions);
  };
  const RoundPlayer play_round = sharing_rounds(
      config_, [&](const EpisodeSet& set) { return agent_->play(config_, actor, set); },
      policy_tensors(), validation_episodes_ + config_.train.validation_episodes, max_threads_);
  std::optional<Validation> result;
  play_or_salvage(hooks, [&] {
    result = validate(config_, play_round, best_policy_.empty() ? nullptr : &best_,
                      validation_episodes_, stop);
  });
  if (!result) return;
  result->step = validated_at_ = agent_->steps();
  validation_episodes_ += result->score.episodes;
  validation_steps_ += result->score.steps;
  hooks.on_news({.validations = {&*result, 1}});
  if ((best_policy_.empty() || result->beats(best_, config_.has_target())) &&
      all_finite(policy_tensors())) {
    best_ = *result;
    best_policy_ = policy_file_bytes(config_, policy_tensors());
    if (best_.passed && solved_at_ < 0) solved_at_ = best_.step;
  }
}

bool Trainer::at_limit() const {
  const TrainSettings& train = config_.train;
  return agent_->steps() >= train.max_steps ||
         (train.max_episodes > 0 && agent_->episodes() >= train.max_episodes);
}

bool Trainer::validation_owed() const {
  const std::int64_t every = config_.train.validate_every;
  if (every == 0) return false;
  const std::int64_t multiple = agent_->steps() - agent_->steps() % every;
  return validated_at_ < multiple &&
         static_cast<double>(validation_steps_) / config_.train.validation_ratio <=
             static_cast<double>(multiple);
}

bool Trainer::validation_due() const {
  if (config_.train.validate_every == 0 || validated_at_ == agent_->steps()) return false;
  return at_limit() || (validation_owed() && !agent_->in_external_episode());
}

bool Trainer::finished() const {
  return agent_->diverged() || (best_.passed && config_.train.stop_when_solved) ||
         (at_limit() && !validation_due());
}

bool Trainer::diverged() const { return agent_->diverged() || !all_finite(policy_tensors()); }

double Trainer::progress() const {
  const auto share = [](std::int64_t done, std::int64_t limit) {
    return limit > 0 ? static_cast<double>(done) / static_cast<double>(limit) : 0;
  };
  return std::max(share(agent_->steps(), config_.train.max_steps),
                  share(agent_->episodes(), config_.train.max_episodes));
}

StateLister Trainer::policy_tensors() const {
  return std::bind_front(&Agent::visit_policy, agent_.get());
}

std::string Trainer::policy_bytes() const {
  if (!best_policy_.empty() || diverged()) return best_policy_;
  return policy_file_bytes(config_, policy_tensors());
}

std::string_view Trainer::status() const {
  if (!finished()) return "unfinished";
  if (best_.passed) return "solved";
  if (diverged()) return "diverged";
  if (config_.train.validate_every == 0) return "unvalidated";
  return config_.has_target() ? "unsolved" : "trained";
}

Json Trainer::summary() const {
  Json best = nullptr;
  if (!best_policy_.empty()) {
    best = {{"step", best_.step},
            {"episodes", best_.score.episodes},
            {"successes", config_.counts_successes() ? Json(best_.score.successes) : Json(nullptr)},
            {"mean_return", best_.score.mean_return()},
            {"mean_return_error", or_null(best_.score.standard_error())}};
  }
  const std::string_view outcome = status();
  const bool judged = (config_.train.validate_every > 0 && config_.has_target()) || best_.passed ||
                      outcome == "diverged";
  return {{"status", outcome},
          {"solved", judged ? Json(best_.passed) : Json(nullptr)},
          {"steps_to_solve", solved_at_ >= 0 ? Json(solved_at_) : Json(nullptr)},
          {"steps", agent_->steps()},
          {"validation_steps", validation_steps_},
          {"updates", agent_->updates()},
          {"episodes", agent_->episodes()},
          {"best_validation", best}};
}

void Trainer::visit_state(TensorVisitor& visit) {
  agent_->visit_state(visit);
  curve_.visit_state(visit);
  visit({"trainer", "validated_at"}, scalar_of(validated_at_));
  visit({"trainer", "validation_episodes"}, scalar_of(validation_episodes_));
  visit({"trainer", "validation_steps"}, scalar_of(validation_steps_));
  visit({"trainer", "solved_at"}, scalar_of(solved_at_));
  visit({"best", "step"}, scalar_of(best_.step));
  visit({"best", "episodes"}, scalar_of(best_.score.episodes));
  visit({"best", "successes"}, scalar_of(best_.score.successes));
  visit({"best", "steps"}, scalar_of(best_.score.steps));
  visit({"best", "returns"}, scalar_of(best_.score.returns));
  visit({"best", "squared_returns"}, scalar_of(best_.score.squared_returns));
  visit({"best", "worst_return"}, scalar_of(best_.score.worst_return));
  // A visitor that loads has just changed the size.
  best_policy_size_ = best_policy_.size();
  visit({"best", "policy_bytes"}, scalar_of(best_policy_size_));
  best_policy_.resize(best_policy_size_);
  visit({"best", "policy"},
        vector_of(reinterpret_cast<std::uint8_t*>(best_policy_.data()), best_policy_.size()));
}

void Trainer::restored() {
  agent_->restored();
  best_.passed = solved_at_ >= 0;
}

}  // namespace poise

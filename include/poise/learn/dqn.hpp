#pragma once

#include <algorithm>
#include <cstdint>

#include "poise/core/streams.hpp"
#include "poise/learn/backpropagation.hpp"
#include "poise/learn/exploration.hpp"
#include "poise/learn/portable_backend.hpp"
#include "poise/learn/q_network.hpp"
#include "poise/learn/replay.hpp"

namespace poise {

enum class Loss { kMse, kHuber };
enum class TargetUnit { kUpdates, kEpisodes };

struct DqnSettings {
  ValueSettings value;
  ExplorationSettings explore;
  NetworkShape shape;
  OptimizerSettings optimizer;
  Loss loss = Loss::kMse;
  int batch = 32;
  int replay = 10'000;
  /// Steps before the first update.
  int start_after = 32;
  int train_every = 1;
  /// Updates on each sampled batch, all towards the same targets.
  int fits = 1;
  /// How long the target network stays frozen. With 0 there is none.
  int target_period = 50;
  TargetUnit target_unit = TargetUnit::kUpdates;
  /// The online network picks the next action and the target network values it.
  bool double_q = false;
  int n_step = 1;
  /// Advantage learning: a target is lowered by this share of how far its action trails the best.
  /// That widens the gaps between actions, so that noise in the values flips fewer decisions, and
  /// leaves the best action and its value as they are (Bellemare et al. 2016).
  float gap = 0;
  /// The policy is a running mean of the weights over about this many updates, which sheds the
  /// noise of single ones. With 0 it is the latest weights. Learning is the same either way.
  int average = 0;
};

/// Deep Q-learning. PortableBackend describes what a back end must offer.
template <class Backend = PortableBackend>
class Dqn {
 public:
  constexpr Dqn(Arena& arena, const Task& task, const DqnSettings& settings, Backend backend = {})
      : Dqn(arena, arena, task, settings, backend) {}

  /// What grows with the replay comes from `bulk`, its rows first. That may be slower memory.
  constexpr Dqn(Arena& arena, Arena& bulk, const Task& task, const DqnSettings& settings,
                Backend backend = {})
      : settings_(settings),
        actions_(task.actions),
        backend_(backend),
        scale_(settings.value, task.reward),
        exploration_(settings.explore, task.actions),
        optimizer_(settings.optimizer),
        online_(arena, task, settings.shape, settings.batch, optimizer_.adaptive() ? 2 : 0),
        averaged_(settings.average > 0 ? QNetwork(arena, task, settings.shape, settings.batch)
                                       : online_),
        target_(has_target() ? arena.take<float>(network().size()) : online_.parameters()),
        backpropagation_(arena, network(), settings.batch),
        replay_(bulk, task.inputs(), settings.replay, settings.n_step),
        next_values_(bulk.take<float>(static_cast<std::uint64_t>(settings.replay) * actions_)),
        valued_in_(bulk.take<std::uint32_t>(settings.replay)),
        samples_(arena.take<Sample>(settings.batch)),
        unvalued_(arena.take<int>(settings.batch)) {}

  constexpr void reset(std::uint64_t seed) {
    online_.reset(random_for(seed, Stream::kWeights));
    if (has_average()) averaged_.reset(random_for(seed, Stream::kWeights));
    exploration_.reset(random_for(seed, Stream::kExploration));
    random_ = random_for(seed, Stream::kReplay);
    optimizer_.reset();
    replay_.reset();
    updates_ = 0;
    loss_ = 0;
    policy_replaced();
  }

  /// The action to try, which is sometimes a random one.
  constexpr int act(const float* observation) {
    const int random = backend_.once([&] { return exploration_.choose(); });
    return random == Exploration::kGreedy ? best_in(online_, observation) : random;
  }

  constexpr void learn(const Transition& transition) {
    backend_.once([&] {
      replay_.add(transition, scale_, [&](int slot) { valued_in_[slot] = kNever; });
      exploration_.advance(transition.ends_episode());
    });

    const std::int64_t steps = exploration_.steps();
    if (steps >= settings_.start_after && steps % settings_.train_every == 0) update();

    if (target_clock() - frozen_at_ >= settings_.target_period) freeze_target();
  }

  /// Call this when an episode is given up between two steps, so that the next is not joined to it.
  constexpr void break_off() { replay_.break_off(); }

  /// The best known action, with no exploration.
  constexpr int best_action(const float* observation) { return best_in(averaged_, observation); }

  constexpr QNetwork& policy() { return averaged_; }

  /// Call this after writing other weights into policy(), to go on learning from them.
  constexpr void policy_replaced() {
    if (has_average()) {
      online_.copy_scaling_from(averaged_);
      std::copy_n(averaged_.parameters(), network().size(), online_.parameters());
    }
    freeze_target();
    restored();
  }

  [[nodiscard]] constexpr const Exploration& exploration() const { return exploration_; }
  [[nodiscard]] constexpr std::int64_t updates() const { return updates_; }
  /// The transitions that the target network has valued since a reset or load, for profiling.
  [[nodiscard]] constexpr std::int64_t valuations() const { return valuations_; }
  /// The mean loss of the latest update.
  [[nodiscard]] constexpr float loss() const { return loss_; }

  template <class Visit>
  constexpr void visit_state(Visit& visit) {
    online_.visit_state(visit);
    if (has_average()) network().visit(visit, "average", averaged_.parameters());
    if (has_target()) network().visit(visit, "target", target_);
    if (optimizer_.adaptive()) {
      network().visit_moments(visit, "gradient_mean", online_.parameters() + network().size());
      network().visit_moments(visit, "gradient_square",
                              online_.parameters() + 2 * network().size());
    }
    optimizer_.visit_state(visit);
    exploration_.visit_state(visit);
    replay_.visit_state(visit);
    visit({"dqn", "random"}, scalar_of(random_.counter));
    visit({"dqn", "updates"}, scalar_of(updates_));
    visit({"dqn", "frozen_at"}, scalar_of(frozen_at_));
    visit({"dqn", "loss"}, scalar_of(loss_));
  }

  constexpr void restored() {
    backend_.once([&] {
      if (has_average()) averaged_.copy_scaling_from(online_);
      valuations_ = 0;
    });
    backpropagation_.reset(network(), online_.parameters(), backend_);
    forget_values();
  }

 private:
  static constexpr std::uint32_t kNever = 0;

  struct Sample {
    int slot;
    float target;
    float loss;
  };

  [[nodiscard]] constexpr bool has_target() const { return settings_.target_period > 0; }
  [[nodiscard]] constexpr bool has_average() const { return settings_.average > 0; }
  [[nodiscard]] constexpr const Network& network() const { return online_.network(); }

  [[nodiscard]] constexpr std::int64_t target_clock() const {
    return settings_.target_unit == TargetUnit::kUpdates ? updates_ : exploration_.episodes();
  }

  constexpr float* next_values(int slot) const {
    return next_values_ + static_cast<std::size_t>(slot) * actions_;
  }

  constexpr int best_in(QNetwork& function, const float* observation) {
    backend_.run_small([&](auto& worker) { function.act(worker, observation, 1, &chosen_); });
    return chosen_;
  }

  /// Neighbouring updates are alike, so a few samples over the span serve as well as all.
  constexpr void extend_average() {
    constexpr int kSamples = 32;
    const int every = std::max(settings_.average / kSamples, 1);
    if (updates_ % every != 0) return;
    const float share = static_cast<float>(every) / static_cast<float>(settings_.average);
    float* mean = averaged_.parameters();
    const float* latest = online_.parameters();
    backend_.spread(network().size(),
                    [=](std::uint64_t i) { mean[i] += share * (latest[i] - mean[i]); });
  }

  constexpr void freeze_target() {
    if (has_target()) backend_.copy(online_.parameters(), network().size(), target_);
    backend_.once([&] {
      frozen_at_ = target_clock();
      ++generation_;
    });
    if (generation_ == kNever) forget_values();
  }

  constexpr void forget_values() {
    backend_.spread(replay_.size(), [&](std::uint64_t slot) { valued_in_[slot] = kNever; });
    backend_.once([&] { generation_ = kNever + 1; });
  }

  constexpr void update() {
    const int unvalued = draw_batch();
    for (int fit = 0; fit < settings_.fits; ++fit) {
      const OptimizerStep step = backend_.once([&] {
        ++updates_;
        return optimizer_.next_step(static_cast<std::ptrdiff_t>(network().size()));
      });
      backend_.run([&](auto& worker) {
        if (fit == 0) {
          value_next_observations(worker, unvalued);
          set_targets(worker);
        }
        fit_targets(worker, step);
      });
      if (has_average()) extend_average();
    }
    backend_.once([&] {
      random_ = random_.ahead(settings_.batch);
      valuations_ += unvalued;
      float total = 0;
      for (int row = 0; row < settings_.batch; ++row) total += samples_[row].loss;
      loss_ = total / static_cast<float>(settings_.batch);
    });
  }

  /// A frozen target network need value a transition only once. So this also lists the drawn slots
  /// that it has not valued yet, and returns their number.
  constexpr int draw_batch() {
    const int size = replay_.size();
    return backend_.collect(settings_.batch, unvalued_, [&](int row) {
      const auto slot = static_cast<int>(random_.ahead(row).below(size));
      samples_[row].slot = slot;
      return Candidate{slot, backend_.claim(valued_in_[slot], generation_)};
    });
  }

  template <class Worker>
  constexpr void value_next_observations(Worker& worker, int count) {
    worker.for_each(count, [&](int row) {
      online_.scale(replay_[unvalued_[row]].next_observation(), online_.levels()[0][row]);
    });
    network().forward(worker, target_, online_.levels(), count);
    worker.for_each(count, [&](int row) {
      float* values = next_values(unvalued_[row]);
      for (int action = 0; action < actions_; ++action) {
        values[action] = online_.values()[row][action];
      }
    });
    worker.sync();
  }

  template <class Worker>
  constexpr void set_targets(Worker& worker) {
    const Levels& levels = online_.levels();
    if (settings_.double_q) {
      worker.for_each(settings_.batch, [&](int row) {
        online_.scale(replay_[samples_[row].slot].next_observation(), levels[0][row]);
      });
      network().forward(worker, online_.parameters(), levels, settings_.batch);
    }
    worker.for_each(settings_.batch, [&](int row) {
      Sample& sample = samples_[row];
      const Replay::Row stored = replay_[sample.slot];
      const float* values = next_values(sample.slot);
      const float next_value = settings_.double_q
                                   ? values[poise::best_action(online_.values()[row], actions_)]
                                   : best_value(values, actions_);
      // A terminal row has a discount of 0.
      sample.target =
          td_target(stored.reward(), stored.discount(), scale_.bounded(next_value), false);
      online_.scale(stored.observation(), levels[0][row]);
    });
  }

  template <class Worker>
  constexpr void fit_targets(Worker& worker, const OptimizerStep& step) {
    network().forward(worker, online_.parameters(), online_.levels(), settings_.batch);
    const Matrix& errors = backpropagation_.output_errors(network());
    const float share = 1 / static_cast<float>(settings_.batch);
    worker.for_each(settings_.batch, [&](int row) {
      Sample& sample = samples_[row];
      const int action = replay_[sample.slot].action();
      const float* values = online_.values()[row];
      const float lag = best_value(values, actions_) - values[action];
      const float error = values[action] - (sample.target - settings_.gap * lag);
      const float slope = settings_.loss == Loss::kMse ? 2 * error : math::clamp(error, -1, 1);
      sample.loss = settings_.loss == Loss::kMse ? error * error : slope * (error - slope / 2);
      for (int first = 0; first < actions_; first += kRowPadding) {
        std::fill_n(errors[row] + first, kRowPadding, 0.0F);
      }
      errors[row][action] = slope * share;
    });
    backpropagation_.descend(worker, network(), online_.parameters(), online_.levels(), step);
  }

  DqnSettings settings_;
  int actions_;
  Backend backend_;
  ValueScale scale_;
  Exploration exploration_;
  Optimizer optimizer_;
  QNetwork online_;
  /// With no averaging, this refers to the online network's memory.
  QNetwork averaged_;
  float* target_;
  Backpropagation backpropagation_;
  Replay replay_;

  // For each replay slot: the target network's values, and the generation that they are from.
  float* next_values_;
  std::uint32_t* valued_in_;
  std::uint32_t generation_ = kNever;
  std::int64_t valuations_ = 0;

  Sample* samples_;
  int* unvalued_;
  /// A member, so that every caller sees what one worker chose.
  int chosen_ = 0;

  Random random_;
  std::int64_t updates_ = 0;
  std::int64_t frozen_at_ = 0;
  float loss_ = 0;
};

}  // namespace poise

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "poise/core/streams.hpp"
#include "poise/learn/exploration.hpp"
#include "poise/learn/q_table.hpp"
#include "poise/learn/value_scale.hpp"

namespace poise {

struct TabularSettings {
  ValueSettings value;
  ExplorationSettings explore;
  TableShape shape;
  /// SARSA learns the value of what it will do next; Q-learning, of the best that it could do.
  bool sarsa = false;
  float rate = 0.3F;
  /// Lambda: how much of an error also goes to each earlier step (eligibility traces).
  float trace_decay = 0;
  Range initial = 0;
};

/// Q-learning and SARSA over a bucket grid or tile coding.
class Tabular {
 public:
  Tabular(Arena& arena, const Task& task, const TabularSettings& settings)
      : inputs_(task.inputs()),
        sarsa_(settings.sarsa),
        rate_(settings.rate),
        fade_(settings.trace_decay * settings.value.discount),
        initial_(settings.initial),
        scale_(settings.value, task.reward),
        exploration_(settings.explore, task.actions),
        table_(arena, task, settings.shape),
        ring_(ring_size(fade_)),
        steps_(arena.take<Step>(ring_)) {}

  constexpr void reset(std::uint64_t seed) {
    table_.reset(random_for(seed, Stream::kWeights), initial_);
    exploration_.reset(random_for(seed, Stream::kExploration));
    std::fill_n(steps_, ring_, Step{});
    now_ = 0;
    traced_ = 0;
    planned_ = kNoPlan;
    loss_ = 0;
    restored();
  }

  /// The action to try, which is sometimes a random one.
  constexpr int act(const float* observation) {
    observe(observation);
    return choose();
  }

  constexpr void learn(const Transition& transition) {
    observe(transition.observation);
    observe_next(transition);
    update(transition);
  }

  // The stages of act() and learn(), for a caller that interleaves several learners. observe() may
  // be left out when the observation is the last transition's next one.

  constexpr void observe(const float* observation) {
    Step& step = *current_;
    if (std::equal(observation, observation + inputs_, step.observation.begin())) return;
    place(step, observation);
    planned_ = kNoPlan;
    chosen_ = {kNoPlan};
  }

  constexpr int choose() {
    if (planned_ != kNoPlan) return planned_;
    const Step& step = *current_;
    const int random = exploration_.choose();
    if (random == Exploration::kGreedy) {
      chosen_ = table_.best(step.tiles);
      return chosen_.action;
    }
    // What follows a random action says nothing about the greedy policy before it.
    if (!sarsa_ && traced_ > 0 && random != table_.best(step.tiles).action) traced_ = 0;
    chosen_ = {random, table_.value(step.tiles, random)};
    return random;
  }

  constexpr void observe_next(const Transition& transition) {
    current_->action = transition.action;
    Step& next = *next_;
    place(next, transition.next_observation);
    table_.prefetch(next.tiles);
  }

  constexpr void update(const Transition& transition) {
    const Step& step = *current_;
    const Step& next = *next_;
    const float target =
        td_target(scale_.reward(transition.reward, transition.terminated), scale_.discount(),
                  scale_.bounded(next_value(next)), transition.terminated);
    const float value =
        chosen_.action == step.action ? chosen_.value : table_.value(step.tiles, step.action);
    chosen_ = {kNoPlan};
    loss_ = (target - value) * (target - value);
    float change = td_step(value, target, rate_);
    table_.add(step.tiles, step.action, change);
    for (std::uint32_t age = 1; age <= traced_; ++age) {
      const Step& earlier = at(now_ - age);
      table_.add(earlier.tiles, earlier.action, change *= fade_);
    }

    current_ = next_;
    next_ = &at(++now_ + 1);
    traced_ = std::min(traced_ + 1, ring_ - 2);
    exploration_.advance(transition.ends_episode());
    if (transition.ends_episode()) break_off();
  }

  /// Call this when an episode is given up between two steps, so that the next is not joined to it.
  constexpr void break_off() {
    traced_ = 0;
    planned_ = kNoPlan;
  }

  /// The best known action, with no exploration.
  [[nodiscard]] constexpr int best_action(const float* observation) const {
    return table_.act(observation);
  }

  constexpr QTable& policy() { return table_; }

  /// Call this after writing other values into policy(), to go on learning from them.
  constexpr void policy_replaced() {
    traced_ = 0;
    chosen_ = {kNoPlan};
  }

  [[nodiscard]] constexpr const Exploration& exploration() const { return exploration_; }
  [[nodiscard]] constexpr std::int64_t updates() const { return exploration_.steps(); }
  /// The squared error of the latest update.
  [[nodiscard]] constexpr float loss() const { return loss_; }

  template <class Visit>
  constexpr void visit_state(Visit& visit) {
    table_.visit_state(visit);
    exploration_.visit_state(visit);
    visit({"tabular", "now"}, scalar_of(now_));
    visit({"tabular", "traced"}, scalar_of(traced_));
    visit({"tabular", "planned"}, scalar_of(planned_));
    visit({"tabular", "loss"}, scalar_of(loss_));
    for (std::uint32_t i = 0; i < ring_; ++i) {
      const auto index = static_cast<int>(i);
      visit({"trace", "observation", index}, vector_of(steps_[i].observation.data(), inputs_));
      visit({"trace", "action", index}, scalar_of(steps_[i].action));
    }
  }

  constexpr void restored() {
    current_ = &at(now_);
    next_ = &at(now_ + 1);
    chosen_ = {kNoPlan};
    for (std::uint32_t i = 0; i < ring_; ++i) {
      table_.locate(steps_[i].observation.data(), steps_[i].tiles);
    }
  }

 private:
  static constexpr std::int32_t kNoPlan = -1;

  /// An observation's tiles are found once, and kept for its action, its update and its trace.
  struct Step {
    QTable::Tiles tiles;
    std::array<float, kMaxTableInputs> observation;
    std::int32_t action;
  };

  /// Room for this step, the next, and earlier ones until their share of an error is small.
  static constexpr std::uint32_t ring_size(float fade) {
    constexpr std::uint32_t kLongest = 256;
    std::uint32_t steps = 2;
    for (float share = fade; share > 0.05F && steps < kLongest; share *= fade) ++steps;
    return std::bit_ceil(steps);
  }

  constexpr Step& at(std::uint32_t time) { return steps_[time & (ring_ - 1)]; }

  constexpr void place(Step& step, const float* observation) const {
    for_in_fours(inputs_, [&](int first, auto count) {
      Pack<float, count>::store(Pack<float, count>::load(observation + first),
                                &step.observation[first]);
    });
    table_.locate(observation, step.tiles);
  }

  /// SARSA settles its next action here, and act() then keeps to it.
  constexpr float next_value(const Step& next) {
    const int random = sarsa_ ? exploration_.choose() : Exploration::kGreedy;
    const QTable::Choice choice = random == Exploration::kGreedy
                                      ? table_.best(next.tiles)
                                      : QTable::Choice{random, table_.value(next.tiles, random)};
    if (sarsa_) planned_ = choice.action;
    return choice.value;
  }

  int inputs_;
  bool sarsa_;
  float rate_;
  float fade_;
  Range initial_;
  ValueScale scale_;
  Exploration exploration_;
  QTable table_;
  std::uint32_t ring_;
  Step* steps_;

  std::uint32_t now_ = 0;
  Step* current_ = nullptr;
  Step* next_ = nullptr;
  std::uint32_t traced_ = 0;
  std::int32_t planned_ = kNoPlan;
  float loss_ = 0;
  /// The choice since the last update, whose value need not be summed again.
  QTable::Choice chosen_ = {kNoPlan};
};

}  // namespace poise

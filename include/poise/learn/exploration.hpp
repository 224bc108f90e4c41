#pragma once

#include <cstdint>

#include "poise/core/random.hpp"
#include "poise/core/state.hpp"

namespace poise {

/// Epsilon is 1 through the warm-up, then goes in a line from `start` to `end` over `steps`. From
/// episode `decay_after_episodes` on, it is also multiplied by `decay` at every step.
struct ExplorationSettings {
  float start = 0.1F;
  float end = 0.1F;
  std::int64_t steps = 0;
  std::int64_t warmup_steps = 0;
  std::int64_t warmup_episodes = 0;
  float decay = 1;
  std::int64_t decay_after_episodes = 0;
  /// A random action is held for up to this many steps, short holds being likelier. Systems with
  /// inertia average single random steps away, and so are never explored by them.
  int hold = 1;
};

/// Decides when a learner acts at random.
class Exploration {
 public:
  static constexpr int kGreedy = -1;

  constexpr Exploration(const ExplorationSettings& settings, int actions)
      : settings_(settings),
        actions_(actions),
        slope_(settings.steps > 0
                   ? (settings.end - settings.start) / static_cast<float>(settings.steps)
                   : 0),
        log_hold_(math::log(static_cast<float>(settings.hold) + 1)),
        constant_(settings.steps == 0 && settings.warmup_steps == 0 &&
                  settings.warmup_episodes == 0 && settings.decay == 1) {}

  constexpr void reset(Random random) {
    *this = Exploration(settings_, actions_);
    random_ = random;
  }

  /// A random action, or kGreedy when the learner should take its best.
  constexpr int choose() {
    if (hold_left_ > 0) {
      --hold_left_;
      return held_action_;
    }
    if (random_.uniform() >= epsilon()) return kGreedy;
    held_action_ = static_cast<std::int32_t>(random_.below(actions_));
    if (settings_.hold > 1) {
      hold_left_ = static_cast<std::int32_t>(math::exp(random_.uniform() * log_hold_)) - 1;
    }
    return held_action_;
  }

  /// Moves the schedule past one step.
  constexpr void advance(bool ends_episode) {
    if (!constant_ && warming_up()) warm_steps_ = steps_ + 1;
    ++steps_;
    if (!constant_ && episodes_ >= settings_.decay_after_episodes) {
      // Stop short of denormal numbers, which are slow and which some machines flush.
      decayed_ = decayed_ > 1e-30F ? decayed_ * settings_.decay : 0;
    }
    if (ends_episode) {
      ++episodes_;
      hold_left_ = 0;
    }
  }

  [[nodiscard]] constexpr float epsilon() const {
    if (constant_) return settings_.end;
    if (warming_up()) return 1;
    const std::int64_t elapsed = steps_ - warm_steps_;
    if (elapsed >= settings_.steps) return settings_.end * decayed_;
    return (settings_.start + slope_ * static_cast<float>(elapsed)) * decayed_;
  }

  [[nodiscard]] constexpr std::int64_t steps() const { return steps_; }
  [[nodiscard]] constexpr std::int64_t episodes() const { return episodes_; }

  template <class Visit>
  constexpr void visit_state(Visit& visit) {
    visit({"explore", "random"}, scalar_of(random_.counter));
    visit({"explore", "steps"}, scalar_of(steps_));
    visit({"explore", "warm_steps"}, scalar_of(warm_steps_));
    visit({"explore", "episodes"}, scalar_of(episodes_));
    visit({"explore", "decayed"}, scalar_of(decayed_));
    visit({"explore", "held_action"}, scalar_of(held_action_));
    visit({"explore", "hold_left"}, scalar_of(hold_left_));
  }

 private:
  [[nodiscard]] constexpr bool warming_up() const {
    return steps_ < settings_.warmup_steps || episodes_ < settings_.warmup_episodes;
  }

  ExplorationSettings settings_;
  int actions_;
  float slope_;
  float log_hold_;
  /// With no schedule to follow, a step of a small table is a tenth shorter.
  bool constant_;

  Random random_;
  std::int64_t steps_ = 0;
  std::int64_t warm_steps_ = 0;
  std::int64_t episodes_ = 0;
  float decayed_ = 1;
  std::int32_t held_action_ = 0;
  std::int32_t hold_left_ = 0;
};

}  // namespace poise

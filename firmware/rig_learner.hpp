#pragma once

#include <array>
#include <bit>
#include <cstddef>

#include "board/board.hpp"
#include "poise/learn/dqn.hpp"
#include "rig_trials.hpp"

namespace firmware {

/// DQN on a rig, with the settings of dqn.toml.
class RigLearner {
 public:
  static constexpr int kStarts = 100;
  static constexpr std::uint64_t kSeed = 0;

  explicit RigLearner(const poise::RigSettings& rig)
      : rig_(rig),
        training_rig_(rig_.with_wider_starts(0.3F)),
        ranges_(rig_.observation_ranges()),
        arena_(memory_),
        dqn_(arena_, {ranges_, rig_.actions(), rig_.reward_range()}, kSettings) {}

  /// Returns false if the learner does not fit.
  bool reset() {
    board::report("arena_bytes", static_cast<std::int64_t>(arena_.bytes_needed()));
    arena_.fits() ? dqn_.reset(kSeed) : board::print("The learner needs more memory.\n");
    return arena_.fits();
  }

  poise::Dqn<>& dqn() { return dqn_; }

  /// How many fresh starts in a row, up to kStarts, the policy holds for the full minute.
  int starts_held() {
    const auto act = [&](const float* observation) { return dqn_.best_action(observation); };
    int held = 0;
    while (held < kStarts &&
           holds(rig_, poise::random_for(kSeed, poise::Stream::kValidation, trials_++),
                 rig_.time_limit(), act)) {
      ++held;
    }
    return held;
  }

  /// Learns until the policy holds every start. Returns whether it came to that, with each step
  /// short enough for the control period.
  bool learn() {
    constexpr int kStepsBetweenTrials = 500;
    constexpr int kMaxSteps = 20'000;
    constexpr int kMaxInstructions = 1'000'000;
    start_episode();
    int held = 0;
    while (held < kStarts && dqn_.exploration().steps() < kMaxSteps) {
      for (int i = 0; i < kStepsBetweenTrials; ++i) step();
      held = starts_held();
    }
    board::report("steps", dqn_.exploration().steps());
    board::report("starts_held", held);
    board::report("weights_checksum", checksum());
    tally_.report();
    return held == kStarts && tally_.most() < kMaxInstructions;
  }

 private:
  static constexpr poise::DqnSettings kSettings = {.shape = {.hidden = {32, 16}},
                                                   .optimizer = {.rate = 0.005F},
                                                   .replay = 1400,
                                                   .target_period = 20,
                                                   .gap = 0.5F};

  void start_episode() {
    episode_.start(training_rig_, poise::random_for(kSeed, poise::Stream::kTraining,
                                                    dqn_.exploration().episodes()));
  }

  void step() {
    int action = 0;
    tally_.count([&] { action = dqn_.act(episode_.observation()); });
    const poise::Transition transition = episode_.step(training_rig_, {rig_.time_limit()}, action);
    tally_.count([&] { dqn_.learn(transition); });
    tally_.end_step();
    if (transition.ends_episode()) start_episode();
  }

  std::uint32_t checksum() {
    std::uint32_t sum = 0;
    auto add = [&](const poise::StateName& /*name*/, const poise::Strided<float>& view) {
      for (std::size_t row = 0; row < view.rows; ++row) {
        for (std::size_t column = 0; column < view.columns; ++column) {
          sum += std::bit_cast<std::uint32_t>(
              view.data[row * view.row_stride + column * view.column_stride]);
        }
      }
    };
    dqn_.policy().visit_state(add);
    return sum;
  }

  static inline std::array<std::byte, 112 << 10> memory_;

  poise::Rig rig_;
  poise::Rig training_rig_;
  std::array<poise::Range, 4> ranges_;
  poise::Arena arena_;
  poise::Dqn<> dqn_;
  poise::Episode<poise::Rig> episode_;
  std::uint64_t trials_ = 0;
  board::Tally tally_;
};

}  // namespace firmware

#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "support/json.hpp"
#include "train/agent.hpp"
#include "train/curve.hpp"
#include "train/validation.hpp"

namespace poise {

/// What happened in one slice of training.
struct TrainingNews {
  std::span<const EpisodeRecord> episodes;
  std::span<const Validation> validations;
};

struct TrainingHooks {
  /// Called after each slice, which takes some milliseconds.
  std::function<void(const TrainingNews&)> on_news = [](const TrainingNews&) {};
  /// Called every train.checkpoint_s.
  std::function<void()> on_checkpoint = [] {};
};

/// Trains, validates, keeps the best policy and decides when to stop. It touches no file.
class Trainer {
 public:
  Trainer(Config config, int max_threads);

  /// Goes on from another run's policy. Call it before the first step.
  void start_from(const PolicyFile& policy);

  /// Returns when finished(), or soon after `stop` is set. Where it pauses changes no result,
  /// except that an external episode is left. If Config::external throws, all that was learned is
  /// reported and checkpointed before the exception comes out.
  void run(const std::atomic<bool>& stop, const TrainingHooks& hooks = {});

  /// The same for a group, as Agent::train takes it.
  static void run_together(std::vector<Trainer*> group, const std::atomic<bool>& stop,
                           const TrainingHooks& hooks);

  [[nodiscard]] bool finished() const;

  /// The best validated policy's file; with no validation, the latest. Empty if that has diverged.
  [[nodiscard]] std::string policy_bytes() const;

  /// The outcome so far: "status", "solved", the counts and the best validation. It is the same
  /// on every run of these settings.
  [[nodiscard]] Json summary() const;

  /// How much of the limit on steps or episodes is used, from 0 to 1.
  [[nodiscard]] double progress() const;

  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] Agent& agent() const { return *agent_; }
  [[nodiscard]] const Curve& curve() const { return curve_; }

  void visit_state(TensorVisitor& visit);
  void restored();

 private:
  static void run_slices(std::vector<Trainer*> group, const std::atomic<bool>& stop,
                         const TrainingHooks& hooks);
  void play_or_salvage(const TrainingHooks& hooks, const std::function<void()>& play);
  void report_episodes(const TrainingHooks& hooks);
  void validate_now(const std::atomic<bool>& stop, const TrainingHooks& hooks);
  [[nodiscard]] std::int64_t steps_to_next_pause() const;
  [[nodiscard]] bool at_limit() const;
  /// Whether the steps have reached a multiple of train.validate_every since the last validation.
  [[nodiscard]] bool validation_owed() const;
  [[nodiscard]] bool validation_due() const;
  [[nodiscard]] bool diverged() const;
  [[nodiscard]] std::string_view status() const;
  [[nodiscard]] StateLister policy_tensors() const;

  Config config_;
  int max_threads_;
  std::unique_ptr<Agent> agent_;
  Curve curve_;

  /// The step of the latest validation. An untrained learner needs none at step 0.
  std::int64_t validated_at_ = 0;
  std::int64_t validation_episodes_ = 0;
  std::int64_t validation_steps_ = 0;
  /// The first step at which a validation passed, or -1.
  std::int64_t solved_at_ = -1;
  Validation best_;
  std::string best_policy_;
  /// A member, since a visitor may read it after visit_state() has returned.
  std::uint64_t best_policy_size_ = 0;
};

}  // namespace poise

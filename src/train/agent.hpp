#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "train/config.hpp"
#include "train/evaluate.hpp"
#include "train/memory.hpp"
#include "train/tensor.hpp"

namespace poise {

/// A finished training episode. Counts include it.
struct EpisodeRecord {
  std::int64_t episode;
  std::int64_t step;
  int length;
  double total_reward;
  float epsilon;
  /// The mean over its steps of the latest update's loss.
  float loss;
};

/// A learner in its environment. It hides their types, so that only the step loop is a template.
class Agent {
 public:
  virtual ~Agent() = default;

  /// Has each of `group` act and learn for `steps` steps, or until one has diverged or finished
  /// episode `last_episode`. The group is this agent and up to kMaxGroup - 1 others that differ
  /// only in their seeds. Tables learn faster in a group, and exactly as they would alone.
  virtual void train(std::span<Agent* const> group, std::int64_t steps,
                     std::int64_t last_episode) = 0;
  static constexpr int kMaxGroup = 8;

  /// Whether train() returns by itself within some milliseconds, however many steps are left.
  [[nodiscard]] virtual bool paces_itself() const { return false; }

  /// Whether an episode has hold of Config::external.
  [[nodiscard]] virtual bool in_external_episode() const { return false; }
  /// Gives that episode up. The next step starts a new one.
  virtual void leave_external_episode() {}

  /// The episodes that have finished since the caller last emptied this.
  std::vector<EpisodeRecord> finished;

  /// As Policy::act, with the learner's present weights.
  virtual void act(const float* inputs, int count, int* actions) = 0;
  /// Plays with those weights. `actor` calls act(); an agent on a GPU plays there without it.
  virtual Score play(const Config& config, const Actor& actor, const EpisodeSet& episodes) {
    return poise::play(config, actor, episodes);
  }

  [[nodiscard]] virtual std::int64_t steps() const = 0;
  [[nodiscard]] virtual std::int64_t episodes() const = 0;
  [[nodiscard]] virtual std::int64_t updates() const = 0;
  /// As Dqn::valuations; 0 for a table.
  [[nodiscard]] virtual std::int64_t valuations() const = 0;
  [[nodiscard]] virtual bool diverged() const = 0;
  [[nodiscard]] virtual int threads() const = 0;
  /// The instruction set, or the GPU.
  [[nodiscard]] virtual std::string_view kernels() const = 0;

  virtual void visit_policy(TensorVisitor& visit) = 0;
  virtual void policy_replaced() = 0;
  virtual void visit_state(TensorVisitor& visit) = 0;
  virtual void restored() = 0;
};

/// The bytes that an agent's learner takes.
std::uint64_t learner_bytes(const Config& config);

/// Throws InputError if the machine does not have that much.
ArenaMemory learner_memory(const Config& config);

/// It uses up to `max_threads`, where its network is wide enough to gain by them. Its results are
/// the same with any number. Throws InputError if the learner does not fit in memory.
std::unique_ptr<Agent> make_agent(const Config& config, int max_threads);

}  // namespace poise

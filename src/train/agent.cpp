#include "train/agent.hpp"

#include <algorithm>
#include <optional>

#include "gpu/gpu.hpp"
#include "kernels/cpu_backend.hpp"
#include "support/error.hpp"
#include "train/external_episode.hpp"
#include "train/lockstep.hpp"
#include "train/policy.hpp"

namespace poise {
namespace {

using CpuDqn = Dqn<CpuBackend>;

/// Each thread needs enough multiply-adds in a pass to repay moving weights between caches.
int useful_threads(const Config& config, int max_threads) {
  constexpr std::int64_t kWorkPerThread = 400'000;
  if (config.algo != Algo::kDqn) return 1;
  std::int64_t weights = 0;
  for (std::size_t i = 1; i < config.hidden.size(); ++i) {
    weights += std::int64_t{config.hidden[i - 1]} * config.hidden[i];
  }
  return static_cast<int>(
      std::clamp<std::int64_t>(weights * config.dqn.batch / kWorkPerThread, 1, max_threads));
}

template <class Env, class Learner>
class AgentOf final : public Agent {
 public:
  AgentOf(const Env& env, const Config& config, int threads)
      : env_(env),
        seed_(config.seed),
        settings_(training_episode(config)),
        task_(config),
        kernels_(kernels_for(config.backend)),
        team_(threads),
        memory_(learner_memory(config)),
        learner_(make_learner(config)) {
    learner_.reset(seed_);
    if constexpr (!kExternal) start_episode();
  }

  [[gnu::flatten]] void train(std::span<Agent* const> group, std::int64_t steps,
                              std::int64_t last_episode) override {
    static_assert(kMaxGroup == kLockstepLanes);
    const auto count = static_cast<int>(group.size());
    Lanes<AgentOf*> agents;
    Lanes<Episode<Env>*> episodes;
    for (int i = 0; i < count; ++i) {
      agents[i] = static_cast<AgentOf*>(group[i]);
      episodes[i] = &agents[i]->episode_;
    }
    Lanes<Transition> transitions{};
    for (; steps > 0; --steps) {
      if constexpr (kExternal) {
        if (!episode_.under_way()) start_episode();
      }
      Lanes<int> actions;
      for (int i = 0; i < count; ++i) {
        if constexpr (kTabular) {
          actions[i] = agents[i]->learner_.choose();
        } else {
          actions[i] = agents[i]->learner_.act(episodes[i]->observation());
        }
      }
      step_in_lockstep<Env>(
          env_, settings_, {episodes.data(), group.size()}, actions.data(),
          [&](int i, const Transition& transition) { transitions[i] = transition; });
      // Each stage covers all lanes, so that none waits on what it has only just stored.
      if constexpr (kTabular) {
        for (int i = 0; i < count; ++i) agents[i]->learner_.observe_next(transitions[i]);
      }
      for (int i = 0; i < count; ++i) {
        AgentOf& agent = *agents[i];
        if constexpr (kTabular) {
          agent.learner_.update(transitions[i]);
        } else {
          agent.learner_.learn(transitions[i]);
        }
        agent.losses_ += agent.learner_.loss();
        if (!transitions[i].ends_episode()) continue;
        agent.finish_episode();
        if (agent.diverged() || agent.episodes() == last_episode) steps = 0;
      }
    }
  }

  [[nodiscard]] bool in_external_episode() const override {
    if constexpr (kExternal) return episode_.under_way();
    return false;
  }

  void leave_external_episode() override {
    if constexpr (kExternal) episode_.leave();
  }

  void act(const float* inputs, int count, int* actions) override {
    act_in_batch(learner_.policy(), kernels_, inputs, count, actions);
  }

  [[nodiscard]] std::int64_t steps() const override { return learner_.exploration().steps(); }
  [[nodiscard]] std::int64_t episodes() const override { return learner_.exploration().episodes(); }
  [[nodiscard]] std::int64_t updates() const override { return learner_.updates(); }
  [[nodiscard]] std::int64_t valuations() const override {
    if constexpr (!kTabular) return learner_.valuations();
    return 0;
  }
  [[nodiscard]] bool diverged() const override { return diverged_ != 0; }
  [[nodiscard]] int threads() const override { return team_.size(); }
  [[nodiscard]] std::string_view kernels() const override { return kernels_.name; }

  void visit_policy(TensorVisitor& visit) override { learner_.policy().visit_state(visit); }
  void policy_replaced() override { learner_.policy_replaced(); }

  void visit_state(TensorVisitor& visit) override {
    learner_.visit_state(visit);
    episode_.visit_state(visit, settings_);
    visit({"agent", "losses"}, scalar_of(losses_));
    visit({"agent", "diverged"}, scalar_of(diverged_));
  }

  void restored() override { learner_.restored(); }

 private:
  static constexpr bool kTabular = std::is_same_v<Learner, Tabular>;
  /// Its episodes start only when they are needed, so that validation can play in between.
  static constexpr bool kExternal = std::is_same_v<Env, ExternalTask>;

  Learner make_learner(const Config& config) {
    if constexpr (kTabular) {
      return Tabular(memory_.arena(), *task_, config.tabular_settings());
    } else {
      return CpuDqn(memory_.arena(), *task_, config.dqn_settings(),
                    {&kernels_, team_.size() > 1 ? &team_ : nullptr, &pacer_});
    }
  }

  [[gnu::noinline]] void finish_episode() {
    finished.push_back({episodes(), steps(), episode_.steps(), episode_.total_reward(),
                        learner_.exploration().epsilon(),
                        losses_ / static_cast<float>(episode_.steps())});
    diverged_ = math::is_finite(losses_) ? 0 : 1;
    if constexpr (!kExternal) start_episode();
  }

  void start_episode() {
    // An external episode may have been left, and then counts for none.
    if constexpr (kExternal) learner_.break_off();
    episode_.start(env_, random_for(seed_, Stream::kTraining, kExternal ? steps() : episodes()));
    if constexpr (kTabular) learner_.observe(episode_.observation());
    losses_ = 0;
  }

  Env env_;
  std::uint64_t seed_;
  EpisodeSettings settings_;
  OwnedTask task_;
  const Kernels& kernels_;
  Team team_;
  Pacer pacer_;
  ArenaMemory memory_;
  Learner learner_;
  Episode<Env> episode_;
  float losses_ = 0;
  std::int32_t diverged_ = 0;
};

}  // namespace

std::uint64_t learner_bytes(const Config& config) {
  const OwnedTask task(config);
  return config.algo == Algo::kDqn ? bytes_needed<CpuDqn>(*task, config.dqn_settings())
                                   : bytes_needed<Tabular>(*task, config.tabular_settings());
}

ArenaMemory learner_memory(const Config& config) {
  return {learner_bytes(config), config.algo == Algo::kDqn
                                     ? "lower dqn.replay, dqn.hidden or dqn.batch"
                                     : "lower tabular.buckets or tabular.tilings"};
}

std::unique_ptr<Agent> make_agent(const Config& config, int max_threads) {
  const bool on_gpu = config.backend == BackendId::kCuda;
  const int threads = on_gpu ? 1 : useful_threads(config, max_threads);
  const auto agent_in = [&]<class Env>(const Env& env) -> std::unique_ptr<Agent> {
    if (config.algo == Algo::kDqn) {
      return std::make_unique<AgentOf<Env, CpuDqn>>(env, config, threads);
    }
    return std::make_unique<AgentOf<Env, Tabular>>(env, config, threads);
  };
  if (config.external) {
    if (on_gpu) throw InputError("a GPU cannot step an external environment; use --backend auto");
    return agent_in(ExternalTask(config, Stream::kTraining));
  }
  std::unique_ptr<Agent> agent = std::visit(agent_in, make_training_environment(config));
  return on_gpu ? gpu::Gpu::get().adopt(std::move(agent), config) : std::move(agent);
}

}  // namespace poise

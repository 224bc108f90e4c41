#pragma once

#include <algorithm>
#include <array>
#include <new>

#include "gpu/block_backend.hpp"
#include "gpu/job.hpp"
#include "poise/core/copy.hpp"

namespace poise::gpu {

/// Does one Job with a block of threads, which all call run().
///
/// It builds the core's learner in shared memory, loads the state as from a checkpoint, takes many
/// steps and saves the state again. So nothing lasts in a block, and where jobs end changes no bit.
template <class Block>
class BlockAgent {
 public:
  POISE_BLOCK static void run(const Job& job, Report& report) {
    set_up(job);
    const std::size_t saved_bytes = move_state(true);
    learner().restored();
    Backend::once([] { desk().started = Block::ticks(); });
    if (job.kind == Job::Kind::kTrain) {
      train(report);
      move_state(false);
    } else {
      play(report);
    }
    Backend::once([&] {
      const Exploration& done = learner().exploration();
      report.counts = {done.steps(), done.episodes(), learner().updates(), desk().diverged != 0};
      report.valuations = learner().valuations();
      report.saved_bytes = saved_bytes;
      report.ended = desk().ended;
    });
  }

 private:
  using Backend = BlockBackend<Block>;

  /// It lies in shared memory, after the back end's message and before the learner's arrays.
  struct Desk {
    POISE_BLOCK Desk(const Job& given, Arena& arena, Arena& bulk)
        : job(given), learner(arena, bulk, job.task, job.dqn) {}

    Job job;
    Dqn<Backend> learner;
    float losses = 0;
    std::int32_t diverged = 0;
    int ended = 0;
    std::int64_t started = 0;
    /// An Episode of the job's environment.
    alignas(std::max_align_t) std::byte episode[sizeof(Episode<Rig>)];
  };
  static_assert(kMessageBytes + sizeof(Desk) <= kDeskBytes);

  /// It lies in AgentMemory::play, so that episodes can go on in a later job.
  struct Field {
    std::array<bool, kMaxEndings> over;
    std::array<int, kMaxEndings> live;
    std::array<int, kMaxEndings> actions;
    std::array<float, kMaxEndings*(Episode<Acrobot>::kObserved + kMaxPastActions)> inputs;
    alignas(std::max_align_t) std::byte episodes[kMaxEndings][sizeof(Desk::episode)];
  };
  static_assert(sizeof(Field) <= kPlayBytes);

  POISE_BLOCK static Desk& desk() {
    return *reinterpret_cast<Desk*>(Block::shared() + kMessageBytes);
  }
  POISE_BLOCK static Dqn<Backend>& learner() { return desk().learner; }
  POISE_BLOCK static const Job& job() { return desk().job; }

  /// Calls function(environment, episode) with the job's types. So all that does not depend on them
  /// is compiled once, and one launch serves agents in any environments.
  template <std::size_t kIndex = 0, class Function>
  POISE_BLOCK static auto with_episode(std::byte* episode, const Function& function) {
    if constexpr (kIndex + 1 < std::variant_size_v<World>) {
      if (job().world.index() != kIndex) return with_episode<kIndex + 1>(episode, function);
    }
    using Played = Episode<std::variant_alternative_t<kIndex, World>>;
    static_assert(sizeof(Played) <= sizeof(Desk::episode) &&
                  Played::kObserved <= Episode<Acrobot>::kObserved);
    return function(*std::get_if<kIndex>(&job().world), *reinterpret_cast<Played*>(episode));
  }

  POISE_BLOCK_CALL static void start(std::byte* memory, Random random) {
    with_episode(memory, [&](const auto& environment, auto& episode) {
      (new (&episode) std::remove_reference_t<decltype(episode)>)->start(environment, random);
    });
  }

  POISE_BLOCK_CALL static Transition step(std::byte* memory, int action) {
    return with_episode(memory, [&](const auto& environment, auto& episode) {
      return episode.step(environment, job().episode, action);
    });
  }

  POISE_BLOCK static const float* observation(std::byte* memory) {
    return with_episode(memory, [](const auto&, auto& episode) { return episode.observation(); });
  }

  POISE_BLOCK static Ending ending_of(std::byte* memory, const Transition& last) {
    return with_episode(memory, [&](const auto&, auto& episode) {
      return Ending{0, 0, episode.total_reward(), episode.steps(), 0, 0, episode.succeeded(last)};
    });
  }

  POISE_BLOCK static bool out_of_time() { return Block::ticks() - desk().started >= job().ticks; }

  POISE_BLOCK_CALL static void set_up(const Job& job) {
    auto* const quads = reinterpret_cast<Quad*>(Block::shared());
    Backend::spread(job.shared_bytes() / sizeof(Quad), [=](std::uint64_t i) { quads[i] = {}; });
    Backend::once([&] {
      Arena overflow(job.memory.overflow);
      Arena fast({Block::shared() + kDeskBytes, job.memory.fast_bytes}, &overflow);
      Arena bulk(job.memory.bulk);
      new (&desk()) Desk(job, fast, bulk);
      // Only to give the episode its type: loading overwrites it.
      start(desk().episode, Random{});
    });
  }

  /// The argument for visit_state() that copies each tensor from or to AgentMemory::saved.
  struct Mover {
    bool loading;
    std::size_t bytes = 0;

    template <class T>
    POISE_BLOCK void operator()(const StateName& /*name*/, const Strided<T>& view) {
      const AgentMemory& memory = job().memory;
      if (static_cast<void*>(view.data) == memory.bulk.data()) return;
      move(view, reinterpret_cast<T*>(memory.saved.data() + bytes), loading);
      bytes += saved_size(view.rows * view.columns * sizeof(T));
    }

    template <class T>
    POISE_BLOCK_CALL static void move(Strided<T> view, T* saved, bool loading) {
      const auto columns = static_cast<int>(view.columns);
      BlockWorker<Block>::for_each(static_cast<int>(view.rows) * columns, [&](int i) {
        T& value = view.data[i / columns * view.row_stride + i % columns * view.column_stride];
        (loading ? value : saved[i]) = loading ? saved[i] : value;
      });
    }
  };

  /// In the order of Agent::visit_state. Returns the bytes moved.
  POISE_BLOCK_CALL static std::size_t move_state(bool loading) {
    Mover visit{loading};
    learner().visit_state(visit);
    with_episode(desk().episode,
                 [&](const auto&, auto& episode) { episode.visit_state(visit, job().episode); });
    visit({"agent", "losses"}, scalar_of(desk().losses));
    visit({"agent", "diverged"}, scalar_of(desk().diverged));
    return visit.bytes;
  }

  POISE_BLOCK static void train(Report& report) {
    bool going_on = true;
    for (std::int64_t left = job().steps; left > 0 && going_on; --left) {
      const int action = learner().act(observation(desk().episode));
      const Transition transition = Backend::once([&] { return step(desk().episode, action); });
      learner().learn(transition);
      going_on = Backend::once([&] {
        desk().losses += learner().loss();
        return (!transition.ends_episode() || finish_episode(transition, report)) && !out_of_time();
      });
    }
  }

  /// Returns whether to go on.
  POISE_BLOCK static bool finish_episode(const Transition& last, Report& report) {
    const Exploration& done = learner().exploration();
    Ending ending = ending_of(desk().episode, last);
    ending.episode = done.episodes();
    ending.step = done.steps();
    ending.epsilon = done.epsilon();
    ending.loss = desk().losses / static_cast<float>(ending.length);
    report.endings[desk().ended++] = ending;

    desk().diverged = math::is_finite(desk().losses) ? 0 : 1;
    desk().losses = 0;
    start(desk().episode, random_for(job().seed, Stream::kTraining, done.episodes()));
    return desk().diverged == 0 && done.episodes() != job().last_episode &&
           desk().ended < kMaxEndings;
  }

  /// A thread steps each episode, and the network judges them all in a batch.
  POISE_BLOCK static void play(Report& report) {
    Field& field = *reinterpret_cast<Field*>(job().memory.play.data());
    const int width = job().task.inputs();
    BlockWorker<Block> worker;
    if (job().kind == Job::Kind::kStartPlaying) {
      worker.for_each(job().count, [&](int i) {
        start(field.episodes[i], random_for(job().seed, job().stream, job().first + i));
        field.over[i] = false;
      });
    }
    do {
      const int live = Backend::collect(job().count, field.live.data(), [&](int i) {
        return Candidate{i, !field.over[i]};
      });
      if (live == 0) return;
      worker.for_each(live, [&](int row) {
        copy_values(observation(field.episodes[field.live[row]]), width,
                    &field.inputs[row * width]);
      });
      learner().policy().act(worker, field.inputs.data(), live, field.actions.data());
      worker.for_each(live, [&](int row) {
        const int i = field.live[row];
        const Transition transition = step(field.episodes[i], field.actions[row]);
        if (!transition.ends_episode()) return;
        field.over[i] = true;
        Ending ending = ending_of(field.episodes[i], transition);
        ending.episode = i;
        report.endings[Block::increment(desk().ended)] = ending;
      });
    } while (!Backend::once([] { return out_of_time(); }));
  }
};

}  // namespace poise::gpu

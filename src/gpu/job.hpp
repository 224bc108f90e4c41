#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <variant>

#include "poise/core/streams.hpp"
#include "poise/env/acrobot.hpp"
#include "poise/env/cart_pole.hpp"
#include "poise/env/episode.hpp"
#include "poise/env/mountain_car.hpp"
#include "poise/env/rig.hpp"
#include "poise/learn/dqn.hpp"

/// What the host and a block say to each other. It is copied between them as bytes.
namespace poise::gpu {

using World = std::variant<Rig, CartPole, MountainCar, Acrobot>;

/// The most episodes that end in one job, and so the most that are played side by side.
inline constexpr int kMaxEndings = 128;

/// A block's shared memory starts with this much for its job, its episode and its learner's object.
inline constexpr std::size_t kDeskBytes = 4096;

/// Enough for kMaxEndings episodes of any environment, and for their inputs.
inline constexpr std::size_t kPlayBytes = 64 << 10;

/// One agent's part of the device's memory. Each span starts as an arena must.
struct AgentMemory {
  /// Its state between jobs: what visit_state() lists, in that order and with no padding, but for
  /// the replay's rows. See saved_size().
  std::span<std::byte> saved;
  /// The episodes that it is playing.
  std::span<std::byte> play;
  /// The learner's arrays that do not fit in `fast_bytes` of shared memory.
  std::span<std::byte> overflow;
  /// Dqn's bulk arena, which starts with the replay's rows.
  std::span<std::byte> bulk;
  std::size_t fast_bytes;
};

/// What a tensor takes of AgentMemory::saved, so that the next is aligned.
constexpr std::size_t saved_size(std::size_t bytes) { return (bytes + 7) / 8 * 8; }

struct Job {
  enum class Kind { kTrain, kStartPlaying, kGoOnPlaying };

  Kind kind;
  World world;
  EpisodeSettings episode;
  /// A block reads only the number of its ranges. The scaling that they give is in the state.
  Task task;
  DqnSettings dqn;
  std::uint64_t seed;
  AgentMemory memory;
  /// The job ends with the step in which this much of Block::ticks() has passed, done or not.
  std::int64_t ticks;

  // For training, as Agent::train takes them.
  std::int64_t steps;
  std::int64_t last_episode;

  // For playing, as in an EpisodeSet.
  Stream stream;
  std::int64_t first;
  int count;

  [[nodiscard]] constexpr std::size_t shared_bytes() const {
    return kDeskBytes + memory.fast_bytes;
  }
};

/// An episode that has ended, as in an EpisodeRecord. A played one has no step, epsilon or loss.
struct Ending {
  std::int64_t episode;
  std::int64_t step;
  double total_reward;
  int length;
  float epsilon;
  float loss;
  bool succeeded;
};

/// Where an agent has got to.
struct Counts {
  std::int64_t steps;
  std::int64_t episodes;
  std::int64_t updates;
  bool diverged;
};

struct Report {
  Counts counts;
  /// In this job alone.
  std::int64_t valuations;
  /// How much of AgentMemory::saved the block read, which must be all of it.
  std::size_t saved_bytes;
  int ended;
  std::array<Ending, kMaxEndings> endings;
};

static_assert(std::is_trivially_copyable_v<Job> && std::is_trivially_copyable_v<Report>);

}  // namespace poise::gpu

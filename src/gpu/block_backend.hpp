#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

#include "gpu/block_worker.hpp"
#include "poise/learn/sole_caller.hpp"

namespace poise::gpu {

/// The start of a block's shared memory is the back end's, for what one thread tells the others.
inline constexpr std::size_t kMessageBytes = 64;

/// The back end for a block whose threads all call one learner at once. SoleCaller and
/// PortableBackend say what each member must do. Every one of them ends at a barrier.
template <class Block>
struct BlockBackend {
  template <class Job>
  POISE_BLOCK static void run(const Job& job) {
    BlockWorker<Block> worker;
    job(worker);
  }

  template <class Job>
  POISE_BLOCK static void run_small(const Job& job) {
    run(job);
  }

  template <class Function>
  POISE_BLOCK static auto once(const Function& function) {
    using Result = decltype(function());
    // The others may still be reading the last message, or what `function` is about to change.
    Block::barrier();
    if constexpr (std::is_void_v<Result>) {
      if (Block::rank() == 0) function();
      Block::barrier();
    } else {
      static_assert(sizeof(Result) <= kMessageBytes && std::is_trivially_copyable_v<Result>);
      if (Block::rank() == 0) new (Block::shared()) Result(function());
      Block::barrier();
      return *reinterpret_cast<const Result*>(Block::shared());
    }
  }

  template <class Function>
  POISE_BLOCK static void spread(std::uint64_t count, const Function& function) {
    POISE_UNROLL(1)
    for (std::uint64_t i = Block::rank(); i < count; i += Block::size()) function(i);
    Block::barrier();
  }

  POISE_BLOCK static void copy(const float* from, std::uint64_t count, float* to) {
    spread(count, [=](std::uint64_t i) { to[i] = from[i]; });
  }

  template <class Function>
  POISE_BLOCK static int collect(int count, int* list, const Function& candidate) {
    int* const length = reinterpret_cast<int*>(Block::shared());
    once([&] { *length = 0; });
    BlockWorker<Block>::for_each(count, [&](int i) {
      const Candidate next = candidate(i);
      if (next.wanted) list[Block::increment(*length)] = next.item;
    });
    return *length;
  }

  POISE_BLOCK static bool claim(std::uint32_t& mark, std::uint32_t value) {
    return Block::exchange(mark, value) != value;
  }
};

}  // namespace poise::gpu

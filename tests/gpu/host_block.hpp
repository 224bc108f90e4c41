#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <thread>
#include <vector>

#include "kernels/flush_denormals.hpp"

namespace poise::gpu {

/// A Block made of the host's threads. Its barrier is one that ThreadSanitizer knows, and its
/// atomics order nothing, as CUDA's do not. So that sanitizer reports a barrier that is missing.
class HostBlock {
 public:
  struct Shape {
    int threads = 1;
    /// Without it, the kernels round exactly as the portable ones.
    bool fuses = false;
  };

  /// Calls work() on each thread of a new block.
  template <class Work>
  static void run(Shape shape, std::byte* shared, const Work& work) {
    State state{shape, shared};
    for (auto& barrier : state.barriers) pthread_barrier_init(&barrier, nullptr, shape.threads);
    const auto join_in = [&](int rank) {
      const FlushDenormals flush;
      state_ = &state;
      rank_ = rank;
      turn_ = 0;
      work();
    };
    {
      std::vector<std::jthread> others;
      for (int rank = 1; rank < shape.threads; ++rank) others.emplace_back(join_in, rank);
      join_in(0);
    }
    for (auto& barrier : state.barriers) pthread_barrier_destroy(&barrier);
  }

  static int rank() { return rank_; }
  static int size() { return state_->shape.threads; }
  static void barrier() {
    if (size() > 1) pthread_barrier_wait(&state_->barriers[turn_ ^= 1]);
  }
  static std::byte* shared() { return state_->shared; }
  static std::uint32_t exchange(std::uint32_t& word, std::uint32_t value) {
    return std::atomic_ref(word).exchange(value, std::memory_order_relaxed);
  }
  static int increment(int& counter) {
    return std::atomic_ref(counter).fetch_add(1, std::memory_order_relaxed);
  }
  static float multiply_add(float a, float b, float c) {
    return state_->shape.fuses ? std::fma(a, b, c) : a * b + c;
  }
  /// It ticks once for each step, so that jobs end at the same steps on any machine.
  static std::int64_t ticks() { return state_->ticks++; }

 private:
  struct State {
    Shape shape;
    std::byte* shared;
    std::int64_t ticks = 0;
    /// They take turns. With one, the sanitizer would take a thread that wakes late to have waited
    /// for those that are at the next barrier already, and would see no race between them.
    std::array<pthread_barrier_t, 2> barriers{};
  };

  static inline thread_local State* state_ = nullptr;
  static inline thread_local int rank_ = 0;
  static inline thread_local int turn_ = 0;
};

}  // namespace poise::gpu

#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

#include "experiment/sweep_plan.hpp"

namespace poise {

/// Every `count`-th member of a sweep, from `index` on.
struct Shard {
  std::int64_t index = 0;
  std::int64_t count = 1;

  /// "I/N". Shard N is shard 0, so a job array may count from either 0 or 1.
  static Shard parse(std::string_view text);
};

/// What one call of run_sweep() did.
struct SweepWork {
  std::int64_t runs = 0;
  std::int64_t steps = 0;
  std::int64_t episodes = 0;
  std::int64_t solved = 0;
};

struct SweepOptions {
  Shard shard;
  int threads = 1;
  /// Called as each member finishes, by one thread at a time, with the runs done and to do in all.
  std::function<void(std::int64_t, std::int64_t)> on_progress = [](std::int64_t, std::int64_t) {};
};

/// As many of `threads` as have the memory for a member each. Throws InputError if not even one
/// has. With every member on a GPU, where a thread mostly waits, as many as the GPU takes at once.
int threads_that_fit(const SweepPlan& plan, int threads);

bool uses_gpu(const SweepPlan& plan);

/// Trains and evaluates the shard's members that the folder has no result for. When `stop` is set,
/// those under way leave checkpoints for the next call.
SweepWork run_sweep(const SweepPlan& plan, const std::filesystem::path& folder,
                    const SweepOptions& options, const std::atomic<bool>& stop);

}  // namespace poise

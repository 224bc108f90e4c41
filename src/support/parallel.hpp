#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <future>
#include <optional>
#include <vector>

namespace poise {

/// Hands out each number below a count once, to any thread.
class WorkQueue {
 public:
  explicit WorkQueue(std::int64_t count) : count_(count) {}

  std::optional<std::int64_t> next() {
    const std::int64_t item = next_++;
    return item < count_ ? std::optional(item) : std::nullopt;
  }

  void close() { next_ = count_; }

 private:
  std::int64_t count_;
  std::atomic<std::int64_t> next_ = 0;
};

/// Calls work(queue) on up to `threads` threads, this one included. If one throws, the queue is
/// closed, and the exception comes out here once all have returned.
template <class Work>
void share_out(std::int64_t count, int threads, const Work& work) {
  WorkQueue queue(count);
  const auto guarded = [&] {
    try {
      work(queue);
    } catch (...) {
      queue.close();
      throw;
    }
  };
  std::vector<std::future<void>> helpers;
  for (int i = 1; i < std::min<std::int64_t>(threads, count); ++i) {
    helpers.push_back(std::async(std::launch::async, guarded));
  }
  guarded();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace poise

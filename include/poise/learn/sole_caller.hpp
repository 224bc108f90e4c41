#pragma once

#include <algorithm>
#include <cstdint>

namespace poise {

/// An item, and whether it belongs in a list.
struct Candidate {
  int item;
  bool wanted;
};

/// How a back end does the work between its jobs, when one thread calls the learner.
///
/// On a GPU, every thread of a block calls the same learner at once. So between jobs a learner
/// changes its state only through these, and every caller sees the change when they return.
struct SoleCaller {
  /// One caller runs `function`, and all get its result.
  template <class Function>
  static constexpr auto once(const Function& function) {
    return function();
  }

  /// Calls function(i) for each i below `count`, in any order.
  template <class Function>
  static constexpr void spread(std::uint64_t count, const Function& function) {
    for (std::uint64_t i = 0; i < count; ++i) function(i);
  }

  static constexpr void copy(const float* from, std::uint64_t count, float* to) {
    std::copy_n(from, count, to);
  }

  /// Lists the wanted ones of candidate(i) for each i below `count`, in any order, and returns
  /// their number. The list has room for `count`.
  template <class Function>
  static constexpr int collect(int count, int* list, const Function& candidate) {
    int length = 0;
    for (int i = 0; i < count; ++i) {
      const Candidate next = candidate(i);
      list[length] = next.item;
      length += next.wanted ? 1 : 0;
    }
    return length;
  }

  /// Sets a mark and says whether that changed it. Of callers that race, only one is told so.
  static constexpr bool claim(std::uint32_t& mark, std::uint32_t value) {
    const bool changes = mark != value;
    mark = value;
    return changes;
  }
};

}  // namespace poise

#pragma once

#include <type_traits>

namespace poise {

/// A few values that arithmetic treats at once. Compilers use a vector instruction where the
/// machine has one and plain ones where not, with the same result.
template <class T, int kCount>
struct Pack {
  using Values [[gnu::vector_size(kCount * sizeof(T))]] = T;

  static constexpr Values load(const T* from) {
    Values values;
    // GCC sees a caller's array of two, but not that the loop over fours then never runs.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
    __builtin_memcpy(&values, from, sizeof values);
#pragma GCC diagnostic pop
    return values;
  }

  static constexpr void store(Values values, T* to) {
    __builtin_memcpy(to, &values, sizeof values);
  }
};

/// Covers `total` items with calls of function(first, count), where `count` is the constant 4 or 1.
/// For an observation's few values, a general vector loop would spend longer on its checks.
template <class Function>
constexpr void for_in_fours(int total, const Function& function) {
  if (total == 4) return function(0, std::integral_constant<int, 4>{});
  int first = 0;
  for (; first + 4 <= total; first += 4) function(first, std::integral_constant<int, 4>{});
  for (int rest = 0; rest < 3 && first < total; ++rest)
    function(first++, std::integral_constant<int, 1>{});
}

}  // namespace poise

#pragma once

#include <algorithm>

namespace poise {

/// std::copy_n for code that may run on a GPU. That calls memmove, which CUDA's device code lacks,
/// and nvcc then drops the call and what follows it without a word.
template <class T, class Count>
constexpr void copy_values(const T* from, Count count, T* to) {
#ifdef __CUDA_ARCH__
  for (Count i = 0; i < count; ++i) to[i] = from[i];
#else
  std::copy_n(from, count, to);
#endif
}

}  // namespace poise

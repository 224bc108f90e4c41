#pragma once

#include <cstddef>

namespace poise {

/// Rows are padded to a multiple of this many floats, so that no kernel needs a partial vector.
/// The padding holds zeros, and every kernel keeps it so.
inline constexpr int kRowPadding = 16;

/// The most inputs, units or outputs at one level of a network.
inline constexpr int kMaxWidth = 8192;

constexpr int padded(int count) { return (count + kRowPadding - 1) / kRowPadding * kRowPadding; }

/// A view of rows of floats.
struct Matrix {
  float* data = nullptr;
  int rows = 0;
  int columns = 0;
  int stride = 0;

  /// Rows a multiple of 512 bytes apart would crowd into a few of the cache's sets.
  static constexpr int stride_for(int columns) {
    return padded(columns) + (padded(columns) % 128 == 0 ? kRowPadding : 0);
  }

  constexpr float* operator[](int row) const {
    return data + static_cast<std::ptrdiff_t>(row) * stride;
  }

  [[nodiscard]] constexpr Matrix slice(int first_row, int count) const {
    return {(*this)[first_row], count, columns, stride};
  }

  [[nodiscard]] constexpr Matrix first(int count) const { return slice(0, count); }
};

}  // namespace poise

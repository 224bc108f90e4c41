#pragma once

#include <cstddef>

/// Every stateful class has `visit_state(visit)`, which calls `visit(StateName, Strided<T>)` for
/// each piece of its state. One list serves saving and loading. It leaves out padding and caches,
/// so it is the same on every back end; `restored()`, where there is one, rebuilds those.
namespace poise {

/// Written as "group.field", or "group.index.field".
struct StateName {
  const char* group;
  const char* field;
  int index = -1;
};

/// A scalar, vector or matrix wherever it lies in memory. Strides count elements.
template <class T>
struct Strided {
  T* data;
  int rank;
  std::size_t rows;
  std::size_t columns;
  std::size_t row_stride;
  std::size_t column_stride;
};

template <class T>
constexpr Strided<T> scalar_of(T& value) {
  return {&value, 0, 1, 1, 0, 1};
}

template <class T>
constexpr Strided<T> vector_of(T* data, std::size_t count, std::size_t stride = 1) {
  return {data, 1, 1, count, 0, stride};
}

template <class T>
constexpr Strided<T> matrix_of(T* data, std::size_t rows, std::size_t columns,
                               std::size_t row_stride, std::size_t column_stride = 1) {
  return {data, 2, rows, columns, row_stride, column_stride};
}

}  // namespace poise

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "poise/core/state.hpp"

namespace poise {

/// A named piece of state, with its element type as a run-time value.
struct Tensor {
  std::string name;
  /// As safetensors spells it, such as "F32".
  std::string dtype;
  std::size_t element_bytes;
  /// Strides still count elements.
  Strided<char> layout;

  [[nodiscard]] std::vector<std::size_t> shape() const;
  [[nodiscard]] std::size_t bytes() const { return layout.rows * layout.columns * element_bytes; }

  /// Calls function(start, bytes) for each stretch of adjacent elements, in row-major order.
  template <class Function>
  void for_each_stretch(const Function& function) const {
    const bool whole_rows = layout.column_stride == 1;
    if (whole_rows && layout.row_stride == layout.columns) return function(layout.data, bytes());
    const std::size_t length = whole_rows ? layout.columns : 1;
    for (std::size_t row = 0; row < layout.rows; ++row) {
      for (std::size_t column = 0; column < layout.columns; column += length) {
        const std::size_t element = row * layout.row_stride + column * layout.column_stride;
        function(layout.data + element * element_bytes, length * element_bytes);
      }
    }
  }
};

/// The argument for a core class's visit_state(), which hands each piece on as a Tensor.
class TensorVisitor {
 public:
  explicit TensorVisitor(std::function<void(const Tensor&)> handle) : handle_(std::move(handle)) {}

  template <class T>
  void operator()(const StateName& name, const Strided<T>& view) const {
    const char kind = std::is_floating_point_v<T> ? 'F' : std::is_signed_v<T> ? 'I' : 'U';
    visit(name, kind, sizeof(T),
          {reinterpret_cast<char*>(view.data), view.rank, view.rows, view.columns, view.row_stride,
           view.column_stride});
  }

 private:
  void visit(const StateName& name, char kind, std::size_t element_bytes,
             const Strided<char>& layout) const;

  std::function<void(const Tensor&)> handle_;
};

/// Calls some object's visit_state().
using StateLister = std::function<void(TensorVisitor&)>;

std::vector<Tensor> tensors_of(const StateLister& list);

/// Whether every float among them is finite.
bool all_finite(const StateLister& list);

}  // namespace poise

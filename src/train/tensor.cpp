#include "train/tensor.hpp"

#include <fmt/core.h>

#include "poise/core/math.hpp"

namespace poise {

std::vector<std::size_t> Tensor::shape() const {
  if (layout.rank == 0) return {};
  if (layout.rank == 1) return {layout.columns};
  return {layout.rows, layout.columns};
}

void TensorVisitor::visit(const StateName& name, char kind, std::size_t element_bytes,
                          const Strided<char>& layout) const {
  handle_({name.index < 0 ? fmt::format("{}.{}", name.group, name.field)
                          : fmt::format("{}.{}.{}", name.group, name.index, name.field),
           fmt::format("{}{}", kind, 8 * element_bytes), element_bytes, layout});
}

std::vector<Tensor> tensors_of(const StateLister& list) {
  std::vector<Tensor> tensors;
  TensorVisitor collect([&](const Tensor& tensor) { tensors.push_back(tensor); });
  list(collect);
  return tensors;
}

bool all_finite(const StateLister& list) {
  std::size_t unfit = 0;
  for (const Tensor& tensor : tensors_of(list)) {
    if (tensor.dtype != "F32") continue;
    tensor.for_each_stretch([&](const char* start, std::size_t bytes) {
      const auto* values = reinterpret_cast<const float*>(start);
      for (std::size_t i = 0; i < bytes / sizeof(float); ++i) {
        unfit += math::is_finite(values[i]) ? 0 : 1;
      }
    });
  }
  return unfit == 0;
}

}  // namespace poise

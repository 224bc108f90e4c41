#pragma once

#include <vector>

#include "poise/core/arena.hpp"
#include "poise/core/state.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "testing.hpp"

namespace poise::test {

/// A core object with its own memory, which starts out full of NaNs.
template <class T>
class Owned {
 public:
  template <class... Arguments>
  explicit Owned(const Arguments&... arguments)
      : memory_(bytes_needed<T>(arguments...), std::byte{0xFF}),
        arena_(memory_),
        object_(arena_, arguments...) {}

  T& operator*() { return object_; }
  T* operator->() { return &object_; }

 private:
  std::vector<std::byte> memory_;
  Arena arena_;
  T object_;
};

/// Every weight and bias of a policy, in PyTorch's order.
template <class Policy>
std::vector<float*> weights_of(Policy& policy) {
  std::vector<float*> weights;
  const auto collect = [&](const StateName& name, const Strided<float>& view) {
    for (std::size_t i = 0; i < view.rows * view.columns && name.index >= 0; ++i) {
      weights.push_back(view.data + i / view.columns * view.row_stride +
                        i % view.columns * view.column_stride);
    }
  };
  policy.visit_state(collect);
  return weights;
}

inline std::vector<float> values_at(const std::vector<float*>& places) {
  std::vector<float> values;
  values.reserve(places.size());
  for (const float* place : places) values.push_back(*place);
  return values;
}

/// What tests/reference/record.py recorded.
inline Json reference(const char* name) {
  return Json::parse(read_file(kSourceDir / "tests" / "reference" / name, 1 << 20));
}

}  // namespace poise::test

#pragma once

#include <cstdint>
#include <vector>

#include "kernels/kernels.hpp"
#include "train/integer_policy.hpp"

namespace poise {

/// Takes an integer policy's decisions. For one thread at a time.
class IntegerActor {
 public:
  explicit IntegerActor(IntegerPolicy policy);

  int act(const Kernels& kernels, const float* readings);

  [[nodiscard]] int inputs() const { return policy_.inputs; }

 private:
  void look_up(const float* readings);
  void run_layers(const Kernels& kernels, const float* readings);

  IntegerPolicy policy_;
  std::vector<PairedLayer> layers_;
  std::vector<std::int16_t> level_;
  /// A layer's sums, or a table's rows.
  std::vector<std::int32_t> work_;
  /// Action 0's stays 0.
  std::vector<std::int32_t> values_;
};

}  // namespace poise

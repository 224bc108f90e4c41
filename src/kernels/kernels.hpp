#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/paired_layer.hpp"
#include "poise/learn/portable_backend.hpp"

namespace poise {

/// One instruction set's kernels, each for a single thread. The portable ones define them.
struct Kernels {
  const char* name;
  decltype(&PortableBackend::dense) dense;
  decltype(&PortableBackend::head) head;
  decltype(&PortableBackend::propagate) propagate;
  decltype(&PortableBackend::descend) descend;
  /// Reads the layer's padded inputs, and writes its padded outputs. No sum may overflow.
  void (*add_up)(const PairedLayer& layer, const std::int16_t* in, std::int32_t* sums);
  /// ReLU for a padded row of sums: each loses `shift` bits, and saturates at `most`.
  void (*rectify)(std::span<const std::int32_t> sums, int shift, std::int16_t most,
                  std::int16_t* out);
  /// Multiplies and adds in registers alone, to measure the peak. Returns the operations done.
  double (*spin)(std::int64_t rounds);
};

const Kernels& portable_kernels();

/// Those for the widest vectors that this processor has, or else the portable ones.
const Kernels& best_kernels();

/// Those for each instruction set that this processor has, the best first.
std::vector<const Kernels*> usable_kernels();

}  // namespace poise

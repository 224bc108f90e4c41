#pragma once

#include <cstdint>
#include <vector>

#include "poise/learn/portable_backend.hpp"

namespace poise {

/// One instruction set's kernels, each for a single thread. PortableBackend defines them.
struct Kernels {
  const char* name;
  decltype(&PortableBackend::dense) dense;
  decltype(&PortableBackend::head) head;
  decltype(&PortableBackend::propagate) propagate;
  decltype(&PortableBackend::descend) descend;
  /// Multiplies and adds in registers alone, to measure the peak. Returns the operations done.
  double (*spin)(std::int64_t rounds);
};

const Kernels& portable_kernels();

/// Those for the widest vectors that this processor has, or else the portable ones.
const Kernels& best_kernels();

/// Those for each instruction set that this processor has, the best first.
std::vector<const Kernels*> usable_kernels();

}  // namespace poise

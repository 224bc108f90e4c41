// Compiles the vector kernels for each instruction set, and picks among them at run time.

// Tiles are arrays of vectors, which scalable instruction sets do not allow. The others add
// nothing that these kernels use.
#define HWY_DISABLED_TARGETS \
  (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3 | HWY_AVX3_DL)

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/highway.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>

#include "kernels/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace poise::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
const Kernels* kernels() { return &portable_kernels(); }
#else
#include "kernels/highway_product.hpp"

#include "kernels/highway_layers.hpp"

const Kernels* kernels() {
  static const Kernels kKernels = {
      hwy::TargetName(HWY_TARGET), dense, head, propagate, descend, spin};
  return &kKernels;
}
#endif

}  // namespace poise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poise {

HWY_EXPORT(kernels);

const Kernels& best_kernels() { return *HWY_DYNAMIC_DISPATCH(kernels)(); }

std::vector<const Kernels*> all_vector_kernels() {
  std::vector<const Kernels*> all;
#ifdef HWY_COMPILE_ONLY_STATIC
  if (&best_kernels() != &portable_kernels()) all.push_back(&best_kernels());
#else
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    if (&best_kernels() != &portable_kernels()) all.push_back(&best_kernels());
  }
  hwy::SetSupportedTargetsForTest(0);
#endif
  return all;
}

}  // namespace poise
#endif

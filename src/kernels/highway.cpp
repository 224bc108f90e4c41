// Compiles the vector kernels for each instruction set, and picks among them at run time.

#if defined(__x86_64__)
#define HWY_DISABLED_TARGETS ~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_EMU128 | HWY_SCALAR)
#else
// Every 64-bit Arm has NEON. Tiles are arrays of vectors, which scalable ones do not allow.
#undef HWY_COMPILE_ONLY_STATIC
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/highway.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>

#include "kernels/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace poise::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
const Kernels* kernels() { return &portable_kernels(); }
#else
#include "kernels/highway_product.hpp"

#include "kernels/highway_integers.hpp"
#include "kernels/highway_layers.hpp"

const Kernels* kernels() {
  static const Kernels kKernels = {
      hwy::TargetName(HWY_TARGET), dense, head, propagate, descend, add_up, rectify, spin};
  return &kKernels;
}
#endif

}  // namespace poise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poise {

// Highway's own dispatch needs its shared library, which spends 3 ms on a timer as it loads.
std::vector<const Kernels*> usable_kernels() {
  std::vector<const Kernels*> usable;
#if HWY_TARGETS & ~HWY_STATIC_TARGET & HWY_AVX3
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw"))
    usable.push_back(N_AVX3::kernels());
#endif
#if HWY_TARGETS & ~HWY_STATIC_TARGET & HWY_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi2"))
    usable.push_back(N_AVX2::kernels());
#endif
#if HWY_TARGETS & ~HWY_STATIC_TARGET & HWY_SSE4
  if (__builtin_cpu_supports("sse4.2")) usable.push_back(N_SSE4::kernels());
#endif
  usable.push_back(HWY_STATIC_DISPATCH(kernels)());
  return usable;
}

}  // namespace poise
#endif

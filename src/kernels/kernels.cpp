#include "kernels/kernels.hpp"

#include <algorithm>

namespace poise {
namespace {

void add_up(const PairedLayer& layer, const std::int16_t* in, std::int32_t* sums) {
  std::ranges::copy(layer.bias, sums);
  const PairedLayer::Line* line = layer.lines.data();
  for (int pair = 0; pair < layer.pairs; ++pair, in += 2) {
    for (int first = 0; first < layer.outputs; first += kRowPadding, ++line) {
      for (int out = 0; out < kRowPadding; ++out) {
        sums[first + out] += line->weights[2 * out] * in[0] + line->weights[2 * out + 1] * in[1];
      }
    }
  }
}

void rectify(std::span<const std::int32_t> sums, int shift, std::int16_t most, std::int16_t* out) {
  std::ranges::transform(sums, out, [=](std::int32_t sum) {
    return static_cast<std::int16_t>(std::clamp<std::int32_t>(sum >> shift, 0, most));
  });
}

}  // namespace

const Kernels& portable_kernels() {
  static constexpr Kernels kPortable = {"portable",
                                        PortableBackend::dense,
                                        PortableBackend::head,
                                        PortableBackend::propagate,
                                        PortableBackend::descend,
                                        add_up,
                                        rectify,
                                        nullptr};
  return kPortable;
}

const Kernels& best_kernels() {
  static const Kernels* const kBest = usable_kernels().front();
  return *kBest;
}

}  // namespace poise

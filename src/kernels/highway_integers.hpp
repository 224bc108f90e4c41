// The vector kernels of integer policies. highway.cpp includes this as it does highway_product.hpp.

using Sums = hn::RebindToSigned<Floats>;
using Pairs = hn::Repartition<std::int16_t, Sums>;

template <int kVectors>
void add_up_strip(const PairedLayer& layer, int first, const std::int16_t* in, std::int32_t* sums) {
  // x86 adds a pair's products at once, and leaves `high` at 0.
  hn::Vec<Sums> low[kVectors];
  hn::Vec<Sums> high[kVectors];
  // Unrolled, or GCC clears them in memory, which takes as long as the products.
#pragma GCC unroll 8
  for (int v = 0; v < kVectors; ++v) low[v] = high[v] = hn::Zero(Sums());
  const std::size_t stride = layer.outputs / kRowPadding;
  for (int pair = 0; pair < layer.pairs; ++pair) {
    const PairedLayer::Line* lines = layer.lines.data() + pair * stride + first / kRowPadding;
    std::int32_t both = 0;
    hwy::CopyBytes<sizeof both>(in + 2 * pair, &both);
    const auto inputs = hn::BitCast(Pairs(), hn::Set(Sums(), both));
    for (int v = 0; v < kVectors; ++v) {
      const auto& line = lines[v * kLanes / kRowPadding].weights;
      low[v] = hn::ReorderWidenMulAccumulate(
          Sums(), inputs, hn::Load(Pairs(), &line[v * kLanes % kRowPadding * 2]), low[v], high[v]);
    }
  }
  for (int v = 0; v < kVectors; ++v) {
    const int at = first + v * kLanes;
    const auto products = hn::RearrangeToOddPlusEven(low[v], high[v]);
    hn::StoreU(hn::Add(products, hn::LoadU(Sums(), &layer.bias[at])), Sums(), sums + at);
  }
}

inline void add_up(const PairedLayer& layer, const std::int16_t* in, std::int32_t* sums) {
  constexpr int kWide = std::min(64 / kLanes, 8);
  int first = 0;
  for (; first + kWide * kLanes <= layer.outputs; first += kWide * kLanes) {
    add_up_strip<kWide>(layer, first, in, sums);
  }
  for (; first < layer.outputs; first += kRowPadding) {
    add_up_strip<kRowPadding / kLanes>(layer, first, in, sums);
  }
}

inline void rectify(std::span<const std::int32_t> sums, int shift, std::int16_t most,
                    std::int16_t* out) {
  const hn::Rebind<std::int16_t, Sums> narrow;
  for (std::size_t at = 0; at < sums.size(); at += kLanes) {
    const auto shifted = hn::ShiftRightSame(hn::LoadU(Sums(), &sums[at]), shift);
    const auto units = hn::DemoteTo(narrow, shifted);
    hn::StoreU(hn::Clamp(units, hn::Zero(narrow), hn::Set(narrow, most)), narrow, out + at);
  }
}

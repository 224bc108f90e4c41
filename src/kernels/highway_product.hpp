// The register-tiled matrix product under every vector kernel. highway.cpp includes this inside
// each instruction set's namespace, so it has no guard and no includes.

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, kRowPadding>;
using Vector = hn::Vec<Floats>;
constexpr Floats kFloats;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(kFloats));

// A tile's sums, one row of the right factor and a broadcast must all stay in registers: 32 of
// them with AVX-512 and on 64-bit Arm, else 16.
constexpr int kTileRows = 6;
constexpr int kTileVectors = kLanes == 16 || HWY_ARCH_ARM_A64 ? 4 : 2;

/// The product's element (row, column) sums left[row * row_stride + k * depth_stride] times
/// right[k][column] in the order of k, whatever tile it falls in.
struct Product {
  const float* left;
  std::ptrdiff_t row_stride;
  std::ptrdiff_t depth_stride;
  const Matrix& right;
};

/// `Ends` gives each sum's start(column) and takes finish(row, column, sum). It is copied, so that
/// the compiler knows that stores through its pointers do not change it.
template <int kRows, int kVectors, class Ends>
HWY_INLINE void multiply_tile(const Product& product, int row, int column, const Ends ends) {
  Vector sums[kRows][kVectors];
#pragma GCC unroll 4
  for (int v = 0; v < kVectors; ++v) {
    const Vector start = ends.start(column + v * kLanes);
#pragma GCC unroll 6
    for (int r = 0; r < kRows; ++r) sums[r][v] = start;
  }

  const std::ptrdiff_t row_stride = product.row_stride;
  const std::ptrdiff_t depth_stride = product.depth_stride;
  const std::ptrdiff_t right_stride = product.right.stride;
  const float* left = product.left + row * row_stride;
  const float* right = product.right.data + column;
  int depth = product.right.rows;
  do {
    Vector strip[kVectors];
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) strip[v] = hn::Load(kFloats, right + v * kLanes);
#pragma GCC unroll 6
    for (int r = 0; r < kRows; ++r) {
      const Vector factor = hn::Set(kFloats, left[r * row_stride]);
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) sums[r][v] = hn::MulAdd(factor, strip[v], sums[r][v]);
    }
    left += depth_stride;
    right += right_stride;
  } while (--depth > 0);

#pragma GCC unroll 6
  for (int r = 0; r < kRows; ++r) {
    const auto finisher = ends.at(row + r, column);
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) finisher.finish(v * kLanes, sums[r][v]);
  }
}

/// Rows [row, rows) of one strip of columns, in the tallest tiles that fit.
template <int kRows, int kVectors, class Ends>
HWY_NOINLINE void multiply_strip(const Product& product, int row, int rows, int column,
                                 const Ends& ends) {
  // A last tile of one or two rows would wait on its own sums, so the ones before it share.
  const auto fits = [&](int left) {
    return left >= kRows && !(kRows > 4 && left > kRows && left < kRows + 3);
  };
  for (; fits(rows - row); row += kRows) multiply_tile<kRows, kVectors>(product, row, column, ends);
  if constexpr (kRows > 1) {
    if (row < rows) multiply_strip<kRows - 1, kVectors>(product, row, rows, column, ends);
  }
}

/// Strip by strip, so that the right factor's strip stays in cache while the left passes over it.
template <int kVectors = kTileVectors, class Ends>
HWY_INLINE void multiply(const Product& product, int rows, const Ends& ends, int column = 0) {
  const int columns = (product.right.columns + kLanes - 1) / kLanes * kLanes;
  for (; column + kVectors * kLanes <= columns; column += kVectors * kLanes) {
    multiply_strip<kTileRows, kVectors>(product, 0, rows, column, ends);
  }
  if constexpr (kVectors > 1) multiply<kVectors - 1>(product, rows, ends, column);
}

double spin(std::int64_t rounds) {
  constexpr int kSums = kTileRows * kTileVectors;
  Vector sums[kSums];
  for (int i = 0; i < kSums; ++i) sums[i] = hn::Set(kFloats, static_cast<float>(i));
  const Vector half = hn::Set(kFloats, 0.5F);
  for (std::int64_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 24
    for (Vector& sum : sums) sum = hn::MulAdd(sum, half, half);
  }
  // Every sum tends to 1, and using them keeps the loop from being optimised away.
  Vector total = hn::Zero(kFloats);
  for (const Vector& sum : sums) total = hn::Add(total, sum);
  return 2.0 * kLanes * hn::GetLane(total) * static_cast<double>(rounds);
}

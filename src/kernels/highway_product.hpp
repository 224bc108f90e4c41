// The register-tiled matrix product under every vector kernel. highway.cpp includes this inside
// each instruction set's namespace, so it has no guard and no includes.

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, kRowPadding>;
using Vector = hn::Vec<Floats>;
constexpr Floats kFloats;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(kFloats));

// A tile's sums, one row of the right factor and a broadcast must all stay in registers: 32 of
// them with AVX-512 and on 64-bit Arm, else 16.

constexpr int kTileVectors = kLanes == 16 || HWY_ARCH_ARM_A64 ? 4 : 2;
constexpr int kTileRows = kTileVectors == 4 ? 5 : 6;

/// The product's element (row, column) sums left[row * row_stride + k * depth_stride] times
/// right[k][column] in the order of k, whatever tile it falls in. depth_stride is 1 unless rows are
/// listed.
struct Product {
  const float* left;
  std::ptrdiff_t row_stride;
  std::ptrdiff_t depth_stride;
  const Matrix& right;
  /// The rows or the values of k that are worth computing, for the kinds of product that say so.
  std::span<const std::uint16_t> listed = {};
};

enum class Listed { kNothing, kRows, kDepths };

/// Lists the columns that are not all zero from the front of `order`, and the others from its
/// back. Returns the number of the first.
inline int sort_columns(const Matrix& matrix, std::uint16_t* order) {
  int live = 0;
  int dead = matrix.columns;
  for (int first = 0; first < matrix.columns; first += kLanes) {
    Vector any = hn::Load(kFloats, matrix.data + first);
    // With a smooth activation, one row settles it.
    if (first + kLanes <= matrix.columns && hn::AllFalse(kFloats, hn::Eq(any, hn::Zero(kFloats)))) {
      std::iota(order + live, order + live + kLanes, static_cast<std::uint16_t>(first));
      live += kLanes;
      continue;
    }
    for (int row = 1; row < matrix.rows; ++row)
      any = hn::Or(any, hn::Load(kFloats, matrix[row] + first));
    std::uint8_t bytes[8] = {};
    hn::StoreMaskBits(kFloats, hn::Eq(any, hn::Zero(kFloats)), bytes);
    const int zeros = bytes[0] | bytes[1] << 8;
    for (int lane = 0; lane < std::min(kLanes, matrix.columns - first); ++lane) {
      const int zero = zeros >> lane & 1;
      order[live] = order[dead - 1] = static_cast<std::uint16_t>(first + lane);
      live += 1 - zero;
      dead -= zero;
    }
  }
  return live;
}

/// `Ends` gives each sum its start(column), and takes it with at(row, column).finish(offset, sum).
/// It is copied, so that the compiler knows that stores through its pointers do not change it.
template <int kRows, int kVectors, class Ends>
HWY_INLINE void multiply_tile(const Product& product, int row, int column, const Ends ends) {
  Vector sums[kRows][kVectors];
#pragma GCC unroll 8
  for (int v = 0; v < kVectors; ++v) {
    const Vector start = ends.start(column + v * kLanes);
#pragma GCC unroll 6
    for (int r = 0; r < kRows; ++r) sums[r][v] = start;
  }

  int rows[kRows];
  const float* left[kRows];
#pragma GCC unroll 6
  for (int r = 0; r < kRows; ++r) {
    rows[r] = Ends::kListed == Listed::kRows ? product.listed[row + r] : row + r;
    left[r] = product.left + rows[r] * product.row_stride;
  }
  const std::ptrdiff_t depth_stride = product.depth_stride;
  const std::ptrdiff_t right_stride = product.right.stride;
  const float* const right = product.right.data + column;
  const std::ptrdiff_t depth =
      Ends::kListed == Listed::kDepths ? std::ssize(product.listed) : product.right.rows;
  std::ptrdiff_t step = 0;
  do {
    const std::ptrdiff_t k = Ends::kListed == Listed::kDepths ? product.listed[step] : step;
    Vector strip[kVectors];
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v)
      strip[v] = hn::Load(kFloats, right + k * right_stride + v * kLanes);
#pragma GCC unroll 6
    for (int r = 0; r < kRows; ++r) {
      const Vector factor =
          hn::Set(kFloats, left[r][Ends::kListed == Listed::kRows ? k * depth_stride : k]);
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) sums[r][v] = hn::MulAdd(factor, strip[v], sums[r][v]);
    }
  } while (++step < depth);

#pragma GCC unroll 6
  for (int r = 0; r < kRows; ++r) {
    const auto finisher = ends.at(rows[r], column);
#pragma GCC unroll 8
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
template <int kRows, int kVectors, class Ends>
HWY_INLINE void multiply_strips(const Product& product, int rows, const Ends& ends, int& column) {
  const int columns = (product.right.columns + kLanes - 1) / kLanes * kLanes;
  for (; column + kVectors * kLanes <= columns; column += kVectors * kLanes) {
    multiply_strip<kRows, kVectors>(product, 0, rows, column, ends);
  }
  if constexpr (kRows == kTileRows && kVectors > 1) {
    multiply_strips<kRows, kVectors - 1>(product, rows, ends, column);
  }
}

template <class Ends>
HWY_INLINE void multiply(const Product& product, int rows, const Ends& ends) {
  int column = 0;
  // Few rows, such as one decision or a bias, need wider tiles to have enough sums under way.
  if (rows == 1) multiply_strips<1, 8>(product, rows, ends, column);
  if (rows <= 3) multiply_strips<3, 4>(product, rows, ends, column);
  multiply_strips<kTileRows, kTileVectors>(product, rows, ends, column);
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

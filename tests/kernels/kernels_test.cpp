#include "kernels/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "kernels/cpu_backend.hpp"
#include "learning.hpp"
#include "poise/core/range.hpp"

namespace poise {
namespace {

/// Random matrices in one block of memory, so that two runs can be compared whole, padding too.
class Workspace {
 public:
  explicit Workspace(int seed) : random_(Random::from(seed)) {}

  /// With `holes`, every third column is zero, like the errors of an idle unit.
  Matrix matrix(int rows, int columns, Range values = {-1, 1}, bool holes = false) {
    const int stride = Matrix::stride_for(columns);
    const Matrix made{floats_.data() + used_, rows, columns, stride};
    used_ += static_cast<std::size_t>(padded(rows)) * stride;
    for (int row = 0; row < rows; ++row) {
      for (int i = 0; i < columns; ++i)
        made[row][i] = holes && i % 3 == 0 ? 0 : values.draw(random_);
    }
    return made;
  }

  void expect_near(const Workspace& reference) const {
    for (std::size_t i = 0; i < used_; ++i) {
      ASSERT_NEAR(floats_[i], reference.floats_[i], 2e-5 * (1 + std::abs(reference.floats_[i])))
          << i;
    }
  }

 private:
  Random random_;
  std::size_t used_ = 0;
  alignas(64) std::array<float, 1 << 17> floats_{};
};

struct Sizes {
  int batch;
  int inputs;
  int outputs;
  Activation activation;
};

template <class Exercise>
void expect_portable_results(const Exercise& exercise) {
  std::vector<Sizes> all = {{100, 128, 64}, {37, 100, 37}, {32, 4, 64}, {1, 1, 1},
                            {1, 130, 150},  {2, 3, 100},   {3, 70, 140}};
  Random random;
  const auto up_to = [&](int most) { return 1 + static_cast<int>(random.below(most)); };
  for (int i = 0; i < 45; ++i) {
    all.push_back({1 + i % 15, up_to(90), up_to(90), static_cast<Activation>(i / 15)});
  }
  for (const Sizes& sizes : all) {
    const auto reference = std::make_unique<Workspace>(sizes.inputs);
    exercise(portable_kernels(), *reference, sizes);
    for (const Kernels* kernels : usable_kernels()) {
      SCOPED_TRACE(
          fmt::format("{}: {} x {} x {}", kernels->name, sizes.batch, sizes.inputs, sizes.outputs));
      const auto tested = std::make_unique<Workspace>(sizes.inputs);
      exercise(*kernels, *tested, sizes);
      tested->expect_near(*reference);
    }
  }
}

TEST(Kernels, ThisMachineHasVectorOnes) { EXPECT_NE(&best_kernels(), &portable_kernels()); }

TEST(Kernels, DenseAndHeadMatchThePortableOnes) {
  expect_portable_results([](const Kernels& kernels, Workspace& space, const Sizes& sizes) {
    const Matrix in = space.matrix(sizes.batch, sizes.inputs);
    const Matrix weights = space.matrix(sizes.inputs, sizes.outputs);
    const Matrix by_output = space.matrix(sizes.outputs, sizes.inputs);
    const Matrix bias =
        space.matrix(1, sizes.outputs, Range::around_zero(sizes.batch == 2 ? 200 : 1));
    kernels.dense(in, weights, bias.data, sizes.activation,
                  space.matrix(sizes.batch, sizes.outputs));
    kernels.head(in, by_output, bias.data, space.matrix(sizes.batch, sizes.outputs));
  });
}

TEST(Kernels, PropagateMatchesThePortableOne) {
  expect_portable_results([](const Kernels& kernels, Workspace& space, const Sizes& sizes) {
    const Matrix errors = space.matrix(sizes.batch, sizes.outputs, {-1, 1}, sizes.batch % 2 == 1);
    const Matrix weights = space.matrix(sizes.outputs, sizes.inputs);
    const Matrix activated = space.matrix(sizes.batch, sizes.inputs);
    kernels.propagate(errors, weights, activated, sizes.activation,
                      space.matrix(sizes.batch, sizes.inputs));
  });
}

TEST(Kernels, DescendMatchesThePortableOne) {
  expect_portable_results([](const Kernels& kernels, Workspace& space, const Sizes& sizes) {
    const Matrix left = space.matrix(sizes.batch, sizes.outputs, {-1, 1}, sizes.batch % 2 == 1);
    const Matrix right = space.matrix(sizes.batch, sizes.inputs);
    const Matrix weights = space.matrix(sizes.outputs, sizes.inputs);
    const std::ptrdiff_t to_mean = space.matrix(sizes.outputs, sizes.inputs).data - weights.data;
    space.matrix(sizes.outputs, sizes.inputs, {0.1F, 1});
    const OptimizerStep step{
        sizes.inputs % 4 != 1, 0.03F, 0.9F, 0.99F, 1e-8F, to_mean, 2 * to_mean};
    const Matrix transposed = space.matrix(sizes.inputs, sizes.outputs);
    kernels.descend(left, right, step, weights, sizes.outputs % 5 == 0 ? Matrix{} : transposed);
  });
}

TEST(Kernels, IntegerLayersGiveExactSums) {
  std::vector<const Kernels*> all_kernels = usable_kernels();
  all_kernels.push_back(&portable_kernels());
  Random random;
  const auto within = [&](int most) { return static_cast<int>(random.below(2 * most + 1)) - most; };
  for (int trial = 0; trial < 60; ++trial) {
    const int inputs = 1 + static_cast<int>(random.below(70));
    const int outputs = 1 + static_cast<int>(random.below(150));
    std::vector<std::int16_t> in(padded(inputs));
    std::vector<std::int16_t> weights(inputs * outputs);
    std::vector<std::int32_t> bias(outputs);
    std::ranges::generate(in, [&] { return within(8191); });
    std::ranges::generate(weights, [&] { return within(3000); });
    std::ranges::generate(bias, [&] { return within(100'000'000); });
    const int shift = trial % 20;

    for (const Kernels* kernels : all_kernels) {
      std::vector<std::int32_t> sums(padded(outputs));
      std::vector<std::int16_t> units(sums.size());
      kernels->add_up({weights, bias}, in.data(), sums.data());
      kernels->rectify(sums, shift, 8191, units.data());
      for (int out = 0; out < outputs; ++out) {
        const int sum = std::inner_product(in.begin(), in.begin() + inputs,
                                           weights.begin() + out * inputs, bias[out]);
        ASSERT_EQ(sums[out], sum) << kernels->name;
        ASSERT_EQ(units[out], std::clamp(sum >> shift, 0, 8191)) << kernels->name;
      }
    }
  }
}

TEST(CpuBackend, FlushesDenormalsOnlyWhileItRuns) {
  const auto halved_minimum = [] {
    volatile float smallest = std::numeric_limits<float>::min();
    volatile float half = smallest / 2;
    return half;
  };
  float inside = 1;
  CpuBackend{}.run([&](auto& /*worker*/) { inside = halved_minimum(); });
  EXPECT_EQ(inside, 0);
  EXPECT_GT(halved_minimum(), 0);
}

}  // namespace
}  // namespace poise

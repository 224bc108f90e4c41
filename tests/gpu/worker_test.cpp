#include <gtest/gtest.h>

#include <array>
#include <memory>

#include "gpu/block_worker.hpp"
#include "host_block.hpp"
#include "poise/core/random.hpp"
#include "poise/learn/portable_backend.hpp"

namespace poise::gpu {
namespace {

struct Layer {
  int batch;
  int inputs;
  int outputs;
  Activation activation;
};

/// Random matrices for one layer, in one array so that two runs can be compared padding and all.
class Matrices {
 public:
  explicit Matrices(const Layer& layer) : layer_(layer) {}

  template <class Worker>
  void exercise(Worker worker) {
    worker.dense(in_, weights_, bias_.data, layer_.activation, out_);
    worker.head(in_, by_output_, bias_.data, values_);
    worker.propagate(out_, by_output_, in_, layer_.activation, errors_);
    worker.sync();
    const std::ptrdiff_t apart = mean_.data - by_output_.data;
    worker.descend(values_, errors_, {true, 0.03F, 0.9F, 0.99F, 1e-8F, apart, 2 * apart},
                   by_output_, transposed_);
    worker.descend(in_, out_, {.rate = 0.1F}, weights_, Matrix{});
    worker.descend({one_.data, layer_.batch, 1, 0}, out_, {.rate = 0.1F}, bias_, Matrix{});
    worker.sync();
  }

  [[nodiscard]] bool same_as(const Matrices& other) const { return floats_ == other.floats_; }

 private:
  Matrix take(int rows, int columns, float lowest = -1) {
    const Matrix made{floats_.data() + used_, rows, columns, Matrix::stride_for(columns)};
    used_ += padded(rows) * made.stride;
    for (int i = 0; i < rows * columns; ++i) {
      made[i / columns][i % columns] = random_.uniform(lowest, 1);
    }
    return made;
  }

  alignas(64) std::array<float, 1 << 18> floats_{};
  int used_ = 0;
  Random random_;
  Layer layer_;
  Matrix in_ = take(layer_.batch, layer_.inputs);
  Matrix errors_ = take(layer_.batch, layer_.inputs);
  Matrix out_ = take(layer_.batch, layer_.outputs);
  Matrix values_ = take(layer_.batch, layer_.outputs);
  Matrix weights_ = take(layer_.inputs, layer_.outputs);
  Matrix transposed_ = take(layer_.inputs, layer_.outputs);
  Matrix bias_ = take(1, layer_.outputs);
  Matrix one_ = take(1, 1);
  Matrix by_output_ = take(layer_.outputs, layer_.inputs);
  Matrix mean_ = take(layer_.outputs, layer_.inputs);
  [[maybe_unused]] Matrix square_ = take(layer_.outputs, layer_.inputs, 0.1F);
};

TEST(BlockWorker, GivesThePortableKernelsBitsWithAnyShapeAndBlock) {
  std::vector<Layer> layers = {{100, 128, 64}, {32, 64, 64}, {32, 4, 64}, {1, 1, 1}};
  Random random;
  const auto up_to = [&](int most) { return 1 + static_cast<int>(random.below(most)); };
  for (int i = 0; i < 30; ++i) {
    const int most = i % 2 == 0 ? 20 : 130;
    layers.push_back({up_to(most), up_to(most), up_to(most), static_cast<Activation>(i % 3)});
  }
  for (const Layer& layer : layers) {
    const auto portable = std::make_unique<Matrices>(layer);
    portable->exercise(PortableBackend{});
    for (const int threads : {1, 5, 256}) {
      const auto block = std::make_unique<Matrices>(layer);
      HostBlock::run({threads}, nullptr, [&] { block->exercise(BlockWorker<HostBlock>{}); });
      ASSERT_TRUE(block->same_as(*portable)) << threads << " threads, " << layer.batch << " x "
                                             << layer.inputs << " x " << layer.outputs;
    }
  }
}

}  // namespace
}  // namespace poise::gpu

#include "train/policy.hpp"

#include "kernels/cpu_backend.hpp"

namespace poise {

const Kernels& kernels_for(BackendId backend) {
  return backend == BackendId::kScalar ? portable_kernels() : best_kernels();
}

void act_in_batch(QNetwork& network, const Kernels& kernels, const float* inputs, int count,
                  int* actions) {
  CpuBackend{&kernels}.run([&](auto& worker) { network.act(worker, inputs, count, actions); });
}

void act_in_batch(QTable& table, const Kernels& /*kernels*/, const float* inputs, int count,
                  int* actions) {
  for (int row = 0; row < count; ++row) actions[row] = table.act(inputs + row * table.inputs());
}

Policy::Function Policy::make_function(Arena& arena, const Task& task, const Config& config) {
  if (config.algo == Algo::kDqn) return QNetwork(arena, task, config.dqn_settings().shape, kBatch);
  return QTable(arena, task, config.tabular_settings().shape);
}

Policy::Policy(const Config& config, const PolicyFile& file)
    : task_(config),
      kernels_(kernels_for(config.backend)),
      memory_(
          [&] {
            Arena measure;
            make_function(measure, *task_, config);
            return measure.bytes_needed();
          }(),
          "the policy is too large for this machine"),
      function_(make_function(memory_.arena(), *task_, config)) {
  std::visit(
      [&](auto& function) {
        const StateLister tensors = [&](TensorVisitor& visit) { function.visit_state(visit); };
        // Settings that ask for more than the file holds are refused before that memory is written.
        file.check(tensors);
        function.reset(Random{});
        file.load(tensors);
      },
      function_);
}

void Policy::act(const float* inputs, int count, int* actions) {
  std::visit([&](auto& function) { act_in_batch(function, kernels_, inputs, count, actions); },
             function_);
}

}  // namespace poise

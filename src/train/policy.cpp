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

static void act_in_batch(IntegerActor& actor, const Kernels& kernels, const float* inputs,
                         int count, int* actions) {
  for (int row = 0; row < count; ++row, inputs += actor.inputs()) {
    actions[row] = actor.act(kernels, inputs);
  }
}

template <class Floats, class... Shape>
Floats Policy::load_floats(const PolicyFile& file, const Shape&... shape) {
  ArenaMemory& memory = memory_.emplace(bytes_needed<Floats>(*task_, shape...),
                                        "the policy is too large for this machine");
  Floats function(memory.arena(), *task_, shape...);
  const StateLister tensors = [&](TensorVisitor& visit) { function.visit_state(visit); };
  // Settings that ask for more than the file holds are refused before that memory is written.
  file.check(tensors);
  function.reset(Random{});
  file.load(tensors);
  return function;
}

Policy::Function Policy::load(const Config& config, const PolicyFile& file) {
  if (file.precision() != Precision::kF32) return IntegerActor(IntegerPolicy(config, file));
  if (config.algo != Algo::kDqn) return load_floats<QTable>(file, config.tabular_settings().shape);
  return load_floats<QNetwork>(file, config.dqn_settings().shape, kBatch);
}

Policy::Policy(const Config& config, const PolicyFile& file)
    : task_(config), kernels_(kernels_for(config.backend)), function_(load(config, file)) {}

void Policy::act(const float* inputs, int count, int* actions) {
  std::visit([&](auto& function) { act_in_batch(function, kernels_, inputs, count, actions); },
             function_);
}

}  // namespace poise

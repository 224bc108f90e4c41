#include "experiment/benchmark.hpp"

#include <algorithm>
#include <cmath>

#include "support/error.hpp"
#include "support/stopwatch.hpp"
#include "train/agent.hpp"
#include "train/evaluate.hpp"
#include "train/policy.hpp"

namespace poise {
namespace {

/// The highest of three measured rates.
double best_rate(const std::function<double()>& measure) {
  return std::max({measure(), measure(), measure()});
}

/// The multiplications and additions of dense layers over the rows that were computed. Padding and
/// cached target values do not count. Idle units that the kernels skip do, so it can pass the peak.
double network_flops(const Config& config, const Agent& agent) {
  const OwnedTask task(config);
  const Network network((*task).inputs(), config.dqn_settings().shape, (*task).actions);
  double pass = 0;
  for (int layer = 0; layer <= network.depth(); ++layer) {
    pass += 2.0 * network.width(layer) * network.width(layer + 1);
  }
  const double first_layer = 2.0 * network.width(0) * network.width(1);
  const double fitted = static_cast<double>(agent.updates()) * config.dqn.batch;
  const double forward_only = static_cast<double>(agent.valuations()) +
                              static_cast<double>(agent.steps()) * (1 - config.explore.end) +
                              (config.dqn.double_q ? fitted / config.dqn.fits : 0);
  // No error flows back through the first layer.
  return fitted * (3 * pass - first_layer) + forward_only * pass;
}

double decisions_per_second(const Config& config, Agent& agent, std::int64_t count) {
  constexpr int kDistinct = 256;
  const OwnedTask task(config);
  std::vector<float> inputs;
  Random random;
  for (int i = 0; i < kDistinct; ++i) {
    for (const Range range : (*task).observations) inputs.push_back(range.draw(random));
  }
  return best_rate([&] {
    const Stopwatch stopwatch;
    for (std::int64_t i = 0; i < count; ++i) {
      int action = 0;
      agent.act(&inputs[i % kDistinct * (*task).inputs()], 1, &action);
    }
    return static_cast<double>(count) / stopwatch.seconds();
  });
}

}  // namespace

double measure_peak_flops() {
  if (best_kernels().spin == nullptr) return NAN;
  return best_rate([] {
    const Stopwatch stopwatch;
    return best_kernels().spin(5'000'000) / stopwatch.seconds();
  });
}

Json benchmark(const Config& config, std::int64_t steps, int max_threads, double peak_flops) {
  if (config.backend == BackendId::kCuda) {
    throw InputError("this times the CPU's kernels; bench/gpu.py times a GPU");
  }
  std::unique_ptr<Agent> agent;
  const double steps_per_second = best_rate([&] {
    agent.reset();
    const Stopwatch stopwatch;
    agent = make_agent(config, max_threads);
    agent->train(std::array{agent.get()}, steps, 0);
    return static_cast<double>(agent->steps()) / stopwatch.seconds();
  });
  const double evaluation_rate = best_rate([&] {
    const Stopwatch stopwatch;
    const Score score = play(config, std::bind_front(&Agent::act, agent.get()),
                             {0, Stream::kEvaluation, 0, std::int64_t{2} * Policy::kBatch});
    return static_cast<double>(score.steps) / stopwatch.seconds();
  });

  const bool dqn = config.algo == Algo::kDqn;
  const double flops =
      dqn ? network_flops(config, *agent) / static_cast<double>(agent->steps()) * steps_per_second
          : NAN;
  return {{"env", name_of(config.env)},
          {"algo", name_of(config.algo)},
          {"hidden", dqn ? Json(config.hidden) : Json(nullptr)},
          {"batch", dqn ? Json(config.dqn.batch) : Json(nullptr)},
          {"kernels", kernels_for(config.backend).name},
          {"threads", agent->threads()},
          {"steps", agent->steps()},
          {"steps_per_second", steps_per_second},
          {"flops_per_second", flops},
          {"share_of_peak", flops / (peak_flops * agent->threads())},
          {"decisions_per_second", decisions_per_second(config, *agent, steps)},
          {"evaluation_steps_per_second", evaluation_rate}};
}

}  // namespace poise

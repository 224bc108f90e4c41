#include "deploy/student.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/cpu_backend.hpp"
#include "train/policy.hpp"

namespace poise::deploy {
namespace {

constexpr int kLessonsPerUpdate = 64;
constexpr int kUpdatesPerCourse = 1500;
constexpr int kMoments = 2;

ArenaMemory student_memory(const Task& task, const NetworkShape& shape) {
  Arena measure;
  const QNetwork network(measure, task, shape, kLessonsPerUpdate, kMoments);
  [[maybe_unused]] const Backpropagation errors(measure, network.network(), kLessonsPerUpdate);
  return {measure.bytes_needed(), "distil into a smaller network"};
}

/// Adam moves every weight about as far, so wide layers need a lower rate.
float rate_for(const Config& config) {
  const int widest = config.hidden.empty() ? 1 : std::ranges::max(config.hidden);
  return 0.2F / static_cast<float>(std::max(widest, 2));
}

}  // namespace

Student::Student(const Config& config, std::optional<FloatPolicy> start, const Lessons& lessons,
                 Random random)
    : task_(config),
      memory_(student_memory(*task_, config.dqn_settings().shape)),
      network_(memory_.arena(), *task_, config.dqn_settings().shape, kLessonsPerUpdate, kMoments),
      backpropagation_(memory_.arena(), network_.network(), kLessonsPerUpdate),
      optimizer_({.rate = rate_for(config)}),
      policy_(config),
      random_(random) {
  policy_.allocate();
  network_.reset({random_.bits()});
  if (start) {
    start->copy_to(network_);
    sharpen_head(lessons);
  }
}

/// Action values differ by far less than logits do. This scales the differences to suit.
void Student::sharpen_head(const Lessons& lessons) {
  constexpr float kMeanLead = 2;
  std::vector<int> best(kLessonsPerUpdate);
  act_in_batch(network_, best_kernels(), lessons.sample(kLessonsPerUpdate).data(),
               kLessonsPerUpdate, best.data());
  float lead = 0;
  for (int row = 0; row < kLessonsPerUpdate; ++row) {
    const float* values = network_.values()[row];
    lead += values[best[row]] - *std::min_element(values, values + policy_.actions);
  }
  const float factor = lead > 1e-9F ? kMeanLead * kLessonsPerUpdate / lead : 1;
  policy_.copy_from(network_);
  FloatLayer& head = policy_.layers.back();
  make_leads(head);
  for (float& weight : head.weights) weight *= factor;
  for (float& bias : head.bias) bias *= factor;
  policy_.copy_to(network_);
}

void Student::update(const Lessons& lessons, const OptimizerStep& step) {
  const Network& network = network_.network();
  std::array<int, kLessonsPerUpdate> taught{};
  for (int row = 0; row < kLessonsPerUpdate; ++row) {
    const auto lesson = static_cast<int>(random_.below(lessons.size()));
    network_.scale(lessons.inputs(lesson), network_.levels()[0][row]);
    taught[row] = lessons.action(lesson);
  }
  CpuBackend{}.run([&](auto& worker) {
    network.forward(worker, network_.parameters(), network_.levels(), kLessonsPerUpdate);
    worker.for_each(kLessonsPerUpdate, [&](int row) {
      const std::span<const float> values(network_.values()[row], policy_.actions);
      const std::span<float> errors(backpropagation_.output_errors(network)[row], values.size());
      const float highest = std::ranges::max(values);
      float total = 0;
      for (std::size_t a = 0; a < values.size(); ++a)
        total += errors[a] = math::exp(values[a] - highest);
      errors[taught[row]] -= total;
      for (float& error : errors) error /= total * kLessonsPerUpdate;
    });
    backpropagation_.descend(worker, network, network_.parameters(), network_.levels(), step);
  });
}

FloatPolicy Student::study(const Lessons& lessons, const Quantiser* quantiser) {
  const std::span<float> parameters(network_.parameters(), network_.network().size());
  std::vector<float> remainders(parameters.size());
  backpropagation_.reset(network_.network(), parameters.data());
  for (int done = 0; done < kUpdatesPerCourse; ++done) {
    OptimizerStep step = optimizer_.next_step(std::ssize(parameters));
    step.rate *= 1 - static_cast<float>(done) / kUpdatesPerCourse;
    if (quantiser != nullptr) {
      std::ranges::copy(parameters, remainders.begin());
      policy_.copy_from(network_);
      quantiser->round(policy_);
      policy_.copy_to(network_);
      std::ranges::transform(remainders, parameters, remainders.begin(), std::minus{});
      backpropagation_.reset(network_.network(), parameters.data());
    }
    update(lessons, step);
    if (quantiser != nullptr) {
      std::ranges::transform(parameters, remainders, parameters.begin(), std::plus{});
    }
  }
  policy_.copy_from(network_);
  return policy_;
}

void correct_table(FloatPolicy& table, const Quantiser& quantiser, const Lessons& lessons,
                   Random& random) {
  constexpr int kCorrections = 200'000;
  const IntegerPolicy rounded = quantiser.quantise(table);
  const float step = quantiser.table_step(table);
  std::vector<std::int32_t> rows(table.layout.tilings);
  std::vector<int> leads(table.actions);
  for (int done = 0; done < kCorrections; ++done) {
    const auto lesson = static_cast<int>(random.below(lessons.size()));
    rounded.locate(lessons.inputs(lesson), rows);
    std::ranges::fill(leads, 0);
    for (const std::int64_t row : rows) {
      const float* values = &table.table[row * table.actions];
      for (int action = 1; action < table.actions; ++action) {
        leads[action] +=
            nearest_weight((values[action] - values[0]) / step, bits_of(rounded.precision));
      }
    }
    const int chosen = best_action(leads.data(), table.actions);
    if (chosen == lessons.action(lesson)) continue;
    const float change = 0.25F * step * (1 - static_cast<float>(done) / kCorrections);
    for (const std::int64_t row : rows) {
      table.table[row * table.actions + lessons.action(lesson)] += change;
      table.table[row * table.actions + chosen] -= change;
    }
  }
}

}  // namespace poise::deploy

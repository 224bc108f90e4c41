#include "poise/learn/dqn.hpp"

#include "kernels/cpu_backend.hpp"
#include "learning.hpp"
#include "train/presets.hpp"
#include "train/resolve.hpp"

namespace poise {
namespace {

constexpr std::array kUnitRanges = {Range(-1, 1), Range(-1, 1)};
constexpr Task kSmallTask = {kUnitRanges, 3};

TEST(Dqn, TenUpdatesMatchPyTorchOnEveryKernel) {
  const Json recorded = test::reference("pytorch.json");
  for (const Json& record : recorded["cases"]) {
    const std::string changes = record["settings"];
    const Assignments common = {{"learn.discount", 0.9},
                                {"dqn.learning_rate", 0.01},
                                {"dqn.batch", 5},
                                {"dqn.start_after", 5}};
    const DqnSettings settings =
        resolve(preset("plain-dqn") + common + assignments_in_toml(changes, "case")).dqn_settings();
    for (const Kernels* kernels : usable_kernels()) {
      SCOPED_TRACE(changes + " on " + kernels->name);
      test::Owned<Dqn<CpuBackend>> dqn(kSmallTask, settings, CpuBackend{kernels});
      dqn->reset(0);
      const std::vector<float*> weights = test::weights_of(dqn->policy());
      ASSERT_EQ(weights.size(), record["initial"].size());
      for (std::size_t i = 0; i < weights.size(); ++i) *weights[i] = record["initial"][i];
      dqn->policy_replaced();

      for (const Json& step : record["steps"]) {
        const std::vector<float> observation = step["observation"];
        const std::vector<float> next = step["next"];
        dqn->learn({observation.data(), step["action"], step["reward"], next.data(),
                    step["terminated"], step["truncated"]});
      }
      EXPECT_EQ(dqn->updates(), 10);
      EXPECT_NEAR(dqn->loss(), record["last_loss"].get<float>(), 1e-4);
      EXPECT_THAT(
          test::values_at(weights),
          testing::Pointwise(testing::FloatNear(3e-5F), record["final"].get<std::vector<float>>()));
    }
  }
}

/// One step of plain descent at a rate of 1 moves each weight by its gradient.
void expect_gradients_by_finite_differences(Activation activation, Loss loss, float reward) {
  constexpr std::array kObservation = {0.3F, -0.8F};
  const DqnSettings settings = {.value = {0.9F, false},
                                .shape = {{7, 18, 11}, activation},
                                .optimizer = {OptimizerKind::kSgd, 1},
                                .loss = loss,
                                .batch = 3,
                                .start_after = 1};
  test::Owned<Dqn<>> dqn(kSmallTask, settings);
  const std::vector<float*> weights = test::weights_of(dqn->policy());
  const auto loss_with = [&](std::size_t index, float nudge) {
    dqn->reset(4);
    *weights[index] += nudge;
    dqn->policy_replaced();
    dqn->learn({kObservation.data(), 1, reward, kObservation.data(), true});
    return dqn->loss();
  };
  dqn->reset(4);
  const std::vector<float> before = test::values_at(weights);
  loss_with(0, 0);
  const std::vector<float> after = test::values_at(weights);
  ASSERT_FALSE(std::equal(before.begin(), before.begin() + 14, after.begin())) << "first layer";
  for (std::size_t i = 0; i < weights.size(); ++i) {
    ASSERT_NEAR(before[i] - after[i], (loss_with(i, 1e-3F) - loss_with(i, -1e-3F)) / 2e-3F, 2e-3)
        << i;
  }
}

TEST(Dqn, GradientsMatchFiniteDifferences) {
  for (const Activation activation : {Activation::kRelu, Activation::kElu, Activation::kTanh}) {
    expect_gradients_by_finite_differences(activation, Loss::kMse, 1);
    expect_gradients_by_finite_differences(activation, Loss::kHuber, 0.4F);
    expect_gradients_by_finite_differences(activation, Loss::kHuber, 3);
  }
}

/// Feeds random transitions, in episodes of five steps.
template <class Learner>
void feed(Learner& learner, int steps, Random& random) {
  for (int step = 1; step <= steps; ++step) {
    const std::array values = {random.uniform(), random.uniform(), random.uniform()};
    learner.learn({values.data(), learner.act(values.data()), values[0], values.data() + 1,
                   (learner.exploration().steps() + 1) % 5 == 0});
  }
}

TEST(Dqn, CachedTargetValuesChangeNoBit) {
  const DqnSettings settings = {.replay = 40, .start_after = 1, .target_period = 30, .n_step = 3};
  test::Owned<Dqn<CpuBackend>> cached(kSmallTask, settings);
  test::Owned<Dqn<CpuBackend>> forgetful(kSmallTask, settings);
  cached->reset(1);
  forgetful->reset(1);
  Random first;
  Random second;
  feed(*cached, 100, first);
  for (int step = 0; step < 100; ++step) {
    forgetful->restored();
    feed(*forgetful, 1, second);
  }
  EXPECT_LT(cached->valuations(), 100 * settings.batch / 4);
  EXPECT_EQ(test::values_at(test::weights_of(cached->policy())),
            test::values_at(test::weights_of(forgetful->policy())));
}

TEST(Dqn, TheNumberOfThreadsChangesNoBit) {
  const DqnSettings settings = {
      .shape = {{100, 37, 50}}, .batch = 7, .start_after = 1, .fits = 2, .double_q = true};
  const auto weights_after = [&](Team* team) {
    test::Owned<Dqn<CpuBackend>> dqn(kSmallTask, settings, CpuBackend{&best_kernels(), team});
    dqn->reset(2);
    Random random;
    feed(*dqn, 20, random);
    return test::values_at(test::weights_of(dqn->policy()));
  };
  for (const int threads : {2, 3, 8}) {
    Team team(threads);
    EXPECT_EQ(weights_after(&team), weights_after(nullptr)) << threads;
  }
}

TEST(Dqn, ATargetPeriodCanCountEpisodes) {
  const auto weights_with = [](int period, TargetUnit unit) {
    test::Owned<Dqn<>> dqn(
        kSmallTask,
        DqnSettings{
            .shape = {{8}}, .start_after = 1, .target_period = period, .target_unit = unit});
    dqn->reset(3);
    Random random;
    feed(*dqn, 40, random);
    return test::values_at(test::weights_of(dqn->policy()));
  };
  EXPECT_EQ(weights_with(2, TargetUnit::kEpisodes), weights_with(10, TargetUnit::kUpdates));
  EXPECT_NE(weights_with(2, TargetUnit::kEpisodes), weights_with(2, TargetUnit::kUpdates));
}

TEST(Dqn, AnAveragedPolicyIsTheRunningMeanOfThePlainOne) {
  DqnSettings settings = {.shape = {{8}}, .start_after = 1};
  test::Owned<Dqn<>> plain(kSmallTask, settings);
  settings.average = 10;
  test::Owned<Dqn<>> averaged(kSmallTask, settings);
  plain->reset(5);
  averaged->reset(5);
  const std::vector<float*> latest = test::weights_of(plain->policy());
  std::vector<float> mean = test::values_at(latest);
  Random first;
  Random second;
  for (int step = 0; step < 30; ++step) {
    feed(*plain, 1, first);
    feed(*averaged, 1, second);
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] = 0.9F * mean[i] + 0.1F * *latest[i];
  }
  EXPECT_THAT(test::values_at(test::weights_of(averaged->policy())),
              testing::Pointwise(testing::FloatNear(1e-5F), mean));
}

}  // namespace
}  // namespace poise

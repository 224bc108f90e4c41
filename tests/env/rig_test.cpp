#include "poise/env/rig.hpp"

#include <cmath>
#include <fstream>

#include "testing.hpp"

namespace poise {
namespace {

/// A rig that has been put in a known motion.
struct Bench {
  explicit Bench(const RigSettings& settings, const Motion& motion = {}, int seed = 0)
      : rig(settings), random(Random::from(seed)) {
    rig.reset(state, random, seen.data());
    state.motion = motion;
  }

  Outcome step(int action) { return rig.step(state, action, random, seen.data()); }

  Rig rig;
  Random random;
  Rig::State state{};
  Motion seen{};
};

constexpr int kNoForce = 1;

/// Any proportions, and three forces of which the middle one is zero.
RigSettings random_rig(Random& random) {
  return {.cart_mass_kg = random.uniform(0.1F, 3),
          .rod_mass_kg = random.uniform(0.02F, 1),
          .rod_length_m = random.uniform(0.1F, 1.5F),
          .weight_mass_kg = random.uniform(0, 0.3F),
          .weight_position = random.uniform(),
          .force_levels = 3};
}

Motion random_motion(Random& random) {
  return {random.uniform(-0.4F, 0.4F), random.uniform(-1, 1), random.uniform(-0.2F, 0.2F),
          random.uniform(-1, 1)};
}

struct Conserved {
  double energy;
  double momentum;
};

/// Summed over the cart, the weight and slices of the rod, apart from the model's own formulas.
Conserved conserved(const RigSettings& rig, const Motion& motion) {
  constexpr int kSlices = 200;
  Conserved total{};
  const auto add = [&](double mass, double arm) {
    const double across = motion[3] + arm * motion[1] * std::cos(motion[0]);
    const double up = -arm * motion[1] * std::sin(motion[0]);
    total.energy += mass * ((across * across + up * up) / 2 + 9.81 * arm * std::cos(motion[0]));
    total.momentum += mass * across;
  };
  add(rig.cart_mass_kg.low, 0);
  add(rig.weight_mass_kg.low, rig.weight_position.low * rig.rod_length_m.low);
  for (int i = 0; i < kSlices; ++i) {
    add(rig.rod_mass_kg.low / kSlices, rig.rod_length_m.low * (i + 0.5) / kSlices);
  }
  return total;
}

void expect_reference_steps(const char* name, RigModel model, float tolerance) {
  std::ifstream file(test::kSharedDir / "rig" / name);
  if (!file) GTEST_SKIP() << "needs the reference steps in ../shared/rig";
  std::string header;
  std::getline(file, header);
  int rows = 0;
  for (std::array<float, 10> row{}; file >> row[0]; ++rows) {
    for (int i = 1; i < 10; ++i) file.ignore() >> row[i];
    Bench bench({.model = model}, {row[0], row[1], row[2], row[3]});
    const Outcome outcome = bench.step(static_cast<int>(row[4]));
    for (int i = 0; i < 4; ++i) ASSERT_NEAR(bench.seen[i], row[5 + i], tolerance) << "row " << rows;
    ASSERT_NEAR(outcome.reward, row[9], tolerance) << "row " << rows;
  }
  EXPECT_EQ(rows, 300);
}

TEST(Rig, MatchesAnExactIntegrator) {
  expect_reference_steps("rig-steps.csv", RigModel::kMechanics, 4e-5F);
}

TEST(Rig, MatchesTheStudysSimulator) {
  expect_reference_steps("rig-study-steps.csv", RigModel::kStudy, 3e-6F);
}

TEST(Rig, ConservesEnergyAndMomentumWithNoForce) {
  Random random = Random::from(1);
  for (int trial = 0; trial < 50; ++trial) {
    RigSettings settings = random_rig(random);
    settings.period_s = 0.004F;
    Bench bench(settings, random_motion(random));
    const Conserved before = conserved(settings, bench.state.motion);
    for (int step = 0; step < 250; ++step) bench.step(kNoForce);
    const Conserved after = conserved(settings, bench.state.motion);
    ASSERT_NEAR(after.energy, before.energy, 1e-3 * before.energy);
    ASSERT_NEAR(after.momentum, before.momentum, 1e-3);
  }
}

TEST(Rig, ADelayedForceGivesItsImpulseLate) {
  for (const float delay : {0.0F, 0.007F, 0.02F, 0.05F}) {
    const RigSettings settings = {.delay_s = delay};
    Bench bench(settings);
    for (int step = 1; step <= 4; ++step) {
      bench.step(1);
      EXPECT_NEAR(conserved(settings, bench.state.motion).momentum,
                  2.3 * std::max(0.0, 0.02 * step - delay), 2e-5);
    }
  }
}

TEST(Rig, IsItsOwnMirrorImage) {
  Random random = Random::from(2);
  for (int trial = 0; trial < 100; ++trial) {
    RigSettings settings = random_rig(random);
    settings.model = trial % 2 == 0 ? RigModel::kMechanics : RigModel::kStudy;
    settings.delay_s = 0.03F;
    settings.cart_friction_n = settings.cart_damping_n_s_m = 0.2F;
    const Motion start = random_motion(random);
    Bench right(settings, start);
    Bench left(settings, {-start[0], -start[1], -start[2], -start[3]});
    for (int step = 0; step < 10; ++step) {
      const auto action = static_cast<int>(random.below(3));
      ASSERT_EQ(right.step(action).reward, left.step(2 - action).reward);
      for (int i = 0; i < 4; ++i) ASSERT_EQ(right.seen[i], -left.seen[i]);
    }
  }
}

TEST(Rig, FrictionOfAnySizeOnlyTakesEnergy) {
  Random random = Random::from(3);
  for (int trial = 0; trial < 60; ++trial) {
    RigSettings settings = random_rig(random);
    const std::array kinds = {&settings.cart_friction_n, &settings.cart_damping_n_s_m,
                              &settings.pivot_damping_n_m_s};
    *kinds[trial % 3] = (trial % 3 == 2 ? 0.005F : 0.5F) * math::exp(random.uniform(0, 5));
    Bench bench(settings, {0.1F, 1, 0, 1});
    const double start = conserved(settings, bench.state.motion).energy;
    double energy = start;
    for (int step = 0; step < 8; ++step) {
      bench.step(kNoForce);
      const double now = conserved(settings, bench.state.motion).energy;
      ASSERT_LE(now, energy + 1e-4 * start) << trial;
      energy = now;
    }
    ASSERT_LT(energy, start - 1e-4) << trial;
  }
}

TEST(Rig, ChatterCostsInProportionToTheChange) {
  Bench plain({.force_levels = 5});
  Bench penalised({.force_levels = 5, .chatter_penalty = 0.4F});
  for (const auto& [action, cost] : {std::pair{4, 0.2F}, {4, 0.0F}, {0, 0.4F}, {1, 0.1F}}) {
    EXPECT_NEAR(plain.step(action).reward - penalised.step(action).reward, cost, 1e-6);
  }
  EXPECT_EQ(plain.rig.action_value(1), -1.15F);
}

TEST(Rig, EncodersRoundAndVelocitiesComeFromTheirReadings) {
  Bench bench({.angle_resolution_rad = 0.01F, .position_resolution_m = 0.002F});
  for (int step = 0; step < 6; ++step) {
    const Motion before = bench.seen;
    bench.step(1);
    EXPECT_NEAR(bench.seen[0], 0.01 * std::round(bench.state.motion[0] / 0.01), 1e-6);
    EXPECT_NEAR(bench.seen[2], 0.002 * std::round(bench.state.motion[2] / 0.002), 1e-6);
    EXPECT_NEAR(bench.seen[1], (bench.seen[0] - before[0]) / 0.02, 1e-4);
    EXPECT_NEAR(bench.seen[3], (bench.seen[2] - before[2]) / 0.02, 1e-4);
  }
}

TEST(Rig, AWrongZeroShiftsOnlyTheAngleThatIsSeen) {
  for (const float resolution : {0.0F, 1e-6F}) {
    Bench right({.angle_resolution_rad = resolution});
    Bench wrong({.angle_resolution_rad = resolution, .angle_offset_rad = 0.03F});
    for (int step = 0; step < 4; ++step) {
      EXPECT_EQ(wrong.step(1).reward, right.step(1).reward);
      EXPECT_NEAR(wrong.seen[0], right.seen[0] + 0.03, 1e-5);
      for (int i = 1; i < 4; ++i) EXPECT_NEAR(wrong.seen[i], right.seen[i], 1e-3);
    }
  }
}

TEST(Rig, EachEpisodeDrawsFromTheRanges) {
  constexpr int kEpisodes = 4000;
  Range lengths(1, 0);
  double squared_noise = 0;
  for (int seed = 0; seed < kEpisodes; ++seed) {
    const Bench bench({.rod_length_m = {0.2F, 0.4F}, .angle_noise_rad = 0.01F}, {}, seed);
    const float length = bench.state.body.length;
    lengths = {std::min(lengths.low, length), std::max(lengths.high, length)};
    squared_noise += bench.seen[0] * bench.seen[0];
  }
  EXPECT_NEAR(lengths.low, 0.2, 1e-3);
  EXPECT_NEAR(lengths.high, 0.4, 1e-3);
  EXPECT_NEAR(std::sqrt(squared_noise / kEpisodes), 0.01, 4e-4);
}

TEST(Rig, EndsAtTheAngleLimitAndAtEitherStop) {
  EXPECT_FALSE(Bench({}, {0.4F, 0, 0.24F, 0}).step(1).terminated);
  EXPECT_TRUE(Bench({}, {-0.43F, -1, 0, 0}).step(1).terminated);
  const Outcome crash = Bench({}, {0, 0, -0.249F, -1}).step(1);
  EXPECT_TRUE(crash.terminated);
  EXPECT_NEAR(crash.reward, -4, 0.02);
}

}  // namespace
}  // namespace poise

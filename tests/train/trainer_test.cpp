#include "train/trainer.hpp"

#include <deque>

#include "testing.hpp"
#include "train/checkpoint.hpp"
#include "train/presets.hpp"
#include "train/resolve.hpp"

namespace poise {
namespace {

StateLister state_of(Trainer& trainer) { return std::bind_front(&Trainer::visit_state, &trainer); }

std::string all_bytes(Trainer& trainer) {
  std::string bytes;
  write_safetensors(tensors_of(state_of(trainer)), {},
                    [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

Config short_run(const std::string& changes) {
  const char* const small = R"(
    train = { max_steps = 400, validate_every = 150, validation_episodes = 5 }
    dqn = { hidden = [9, 20], replay = 100, batch = 8 }
    tabular = { buckets = 2, tilings = 4 })";
  return resolve(assignments_in_toml(small, "small") + assignments_in_toml(changes, "changes"));
}

TEST(Trainer, StoppingAndLoadingAtEverySliceChangesNoBit) {
  for (const char* changes : {
           "dqn = { n_step = 3, double = true, average = 70 }\nexplore.hold = 5",
           "env = 'rig-study'\ndqn = { optimizer = 'rmsprop', target_period = 0, fits = 2 }",
           "rig = { delay_s = [0, 0.05], angle_noise_rad = 0.01, rod_length_m = [0.2, 0.4] }",
           "env = 'MountainCar-v0'\nbackend = 'scalar'\ndqn = {optimizer = 'sgd', train_every = 3}",
           "env = 'CartPole-v1'\nalgo = 'q'\nexplore = { start = 1, steps = 300, decay = 0.99 }",
           "env = 'Acrobot-v1'\nalgo = 'sarsa'\nexplore.end = 0.3",
       }) {
    SCOPED_TRACE(changes);
    const Config config = short_run(changes);
    std::atomic<bool> stop = false;
    Trainer unbroken(config, 1);
    unbroken.run(stop);

    const test::ScratchDir dir;
    auto broken = std::make_unique<Trainer>(config, 1);
    int breaks = 0;
    for (; !broken->finished(); ++breaks) {
      int slices = 0;
      stop = false;
      broken->run(stop, {[&](const TrainingNews&) { stop = ++slices == 6; }});
      save_checkpoint(dir / "state", state_of(*broken));
      broken = std::make_unique<Trainer>(config, 1);
      load_checkpoint(dir / "state", state_of(*broken));
      broken->restored();
    }
    EXPECT_GT(breaks, 5);
    EXPECT_TRUE(all_bytes(*broken) == all_bytes(unbroken));
  }
}

TEST(Trainer, TablesLearnInAGroupExactlyAsAlone) {
  const std::atomic<bool> stop = false;
  Config config = short_run("algo = 'sarsa'\ntrain.max_episodes = 15");
  std::deque<Trainer> members;
  std::vector<Trainer*> group;
  for (config.seed = 0; config.seed < Agent::kMaxGroup; ++config.seed) {
    group.push_back(&members.emplace_back(config, 1));
  }
  Trainer::run_together(group, stop, {});
  for (Trainer& member : members) {
    Trainer alone(member.config(), 1);
    alone.run(stop);
    EXPECT_TRUE(all_bytes(alone) == all_bytes(member));
  }
}

TEST(Trainer, KeepsTheBestPolicyRatherThanTheLast) {
  const std::atomic<bool> stop = false;
  Trainer trainer(
      short_run("train = { max_steps = 1500, validate_every = 50, target_return = 1e9 }"), 1);
  std::vector<Validation> validations;
  std::vector<std::string> policies;
  trainer.run(stop, {[&](const TrainingNews& news) {
                for (const Validation& validation : news.validations) {
                  validations.push_back(validation);
                  policies.push_back(policy_file_bytes(
                      trainer.config(), std::bind_front(&Agent::visit_policy, &trainer.agent())));
                }
              }});
  const std::size_t best =
      std::ranges::min_element(validations,
                               [](auto& one, auto& other) { return one.beats(other, true); }) -
      validations.begin();
  ASSERT_LT(best + 1, validations.size());
  EXPECT_TRUE(trainer.policy_bytes() == policies[best]);
}

TEST(Curve, KeepsItsMeansAsBinsMerge) {
  Curve curve;
  for (int step = 1; step <= 256; ++step) curve.add(step, step);
  const Json json = curve.json();
  EXPECT_EQ(json["bin_steps"], 4);
  EXPECT_EQ(json["mean_return"][0], 2.5);
  EXPECT_EQ(json["mean_return"][63], 254.5);
  EXPECT_EQ(curve.mean(), 128.5);
}

}  // namespace
}  // namespace poise

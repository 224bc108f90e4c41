#include "train/external.hpp"

#include "support/error.hpp"
#include "testing.hpp"
#include "train/environment.hpp"
#include "train/resolve.hpp"
#include "train/run.hpp"

namespace poise {
namespace {

/// A built-in task behind the interface. It fails the test if the calls come out of order.
template <class Env>
class Outside final : public External {
 public:
  ~Outside() override { EXPECT_FALSE(playing); }

  void reset(std::uint64_t seed, Stream purpose, float* observation) override {
    EXPECT_FALSE(std::exchange(playing, true));
    ++starts[purpose];
    random_ = {seed};
    env_.reset(state_, random_, observation);
  }

  ExternalStep step(int action, float* observation) override {
    EXPECT_TRUE(playing);
    const Outcome outcome = env_.step(state_, action, random_, observation);
    after_step(++steps, observation);
    return {outcome.reward, outcome.terminated};
  }

  void rest() noexcept override { EXPECT_TRUE(std::exchange(playing, false)); }

  bool playing = false;
  std::int64_t steps = 0;
  std::map<Stream, std::int64_t> starts;
  std::function<void(std::int64_t, float*)> after_step = [](std::int64_t, float*) {};

 private:
  Env env_;
  typename Env::State state_{};
  Random random_;
};

Config outside_config(const std::string& settings, std::shared_ptr<External> instance) {
  Config config = resolve(assignments_in_toml(settings, "test"));
  config.external = std::move(instance);
  return config;
}

constexpr const char* kPole = R"(
  env = "external"
  external = { name = "pole/v1", observations = 4, success = "survive" }
  episode.time_limit = 100
  learn.ranges = [[-2, 2], [-2, 2], [-0.2, 0.2], [-2, 2]]
  dqn.hidden = [16]
  [train]
  validate_every = 200
  max_steps = 1000
)";

TEST(External, ARigOnHardwareIsSolvedAndKeepsItsSettings) {
  const auto rig = std::make_shared<Outside<Rig>>();
  const Config config = outside_config(
      "algo = 'sarsa'\nepisode.time_limit = 100\n"
      "train = { validate_every = 2000, validation_episodes = 50 }",
      rig);
  const test::ScratchDir dir;
  const Json summary = poise::Run::start(config, dir / "run", 1).train(false);
  EXPECT_EQ(summary["status"], "solved");
  EXPECT_EQ(summary["episodes"], rig->starts[Stream::kTraining]);
  EXPECT_EQ(summary["steps"].get<int>() + summary["validation_steps"].get<int>(), rig->steps);

  const PolicyFile policy(dir / "run");
  const Config simulated = evaluation_config(policy, {});
  EXPECT_EQ(simulated.env, EnvId::kRig);
  EXPECT_GT(evaluate(simulated, policy, 20, 1).successes, 15);
  EXPECT_EQ(evaluate(config, policy, 70, 2).episodes, 70);
  EXPECT_EQ(rig->starts[Stream::kEvaluation], 70);
}

TEST(External, ValidationsAndCheckpointsWaitForTheEndOfAnEpisode) {
  std::string first_policy;
  for (const float checkpoint_s : {0.0F, 1e9F}) {
    const auto pole = std::make_shared<Outside<CartPole>>();
    Config config = outside_config(kPole, pole);
    config.train.checkpoint_s = checkpoint_s;
    config.train.validation_episodes = 8;
    Trainer trainer(config, 1);
    int validations = 0;
    int checkpoints = 0;
    trainer.run(false,
                {[&](const TrainingNews& news) { validations += news.validations.empty() ? 0 : 1; },
                 [&] {
                   EXPECT_FALSE(pole->playing);
                   ++checkpoints;
                 }});
    EXPECT_EQ(validations, 5);
    EXPECT_EQ(checkpoints > 5, checkpoint_s == 0);
    EXPECT_LE(pole->starts[Stream::kTraining], trainer.agent().episodes() + 1);
    EXPECT_EQ(trainer.summary()["status"], "trained");
    if (first_policy.empty()) first_policy = trainer.policy_bytes();
    EXPECT_TRUE(trainer.policy_bytes() == first_policy);
  }
}

TEST(External, LongValidationsAreSkippedToKeepWithinTheirShareButTheLastIsPlayed) {
  Config config = outside_config(kPole, std::make_shared<Outside<CartPole>>());
  config.train.max_steps = 4000;
  Trainer trainer(config, 1);
  std::vector<Validation> played;
  trainer.run(false, {[&](const TrainingNews& news) {
                played.insert(played.end(), news.validations.begin(), news.validations.end());
              }});
  ASSERT_THAT(played.size(), testing::AllOf(testing::Gt(2U), testing::Lt(20U)));
  EXPECT_EQ(played.back().step, 4000);
  std::int64_t earlier_steps = 0;
  for (const Validation& validation : std::span(played).first(played.size() - 1)) {
    EXPECT_LE(earlier_steps, 2 * validation.step);
    earlier_steps += validation.score.steps;
  }
}

TEST(External, AFaultSavesTheRunWhichThenGoesOn) {
  const auto pole = std::make_shared<Outside<CartPole>>();
  pole->after_step = [](std::int64_t step, float* observation) {
    if (step == 150) observation[2] = NAN;
    if (step == 170) throw Stopped();
  };
  const test::ScratchDir dir;
  EXPECT_THROW(poise::Run::start(outside_config(kPole, pole), dir / "run", 1).train(false),
               InputError);
  EXPECT_FALSE(pole->playing);
  EXPECT_THROW(poise::Run::resume(dir / "run", {}, 1), InputError);

  poise::Run run = poise::Run::resume(dir / "run", {}, 1, pole);
  EXPECT_EQ(run.trainer().agent().steps(), 149);
  EXPECT_EQ(run.train(false)["status"], "unfinished");
  const Json summary = run.train(false);
  EXPECT_EQ(summary["steps"], 1000);
  EXPECT_EQ(summary["env"], "pole_v1");
  const std::string log = read_file(dir / "run" / "episodes.csv", 1 << 20);
  EXPECT_EQ(summary["episodes"], std::ranges::count(log, '\n') - 1);
}

}  // namespace
}  // namespace poise

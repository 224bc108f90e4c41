#include <cstring>
#include <map>

#include "gpu/gpu.hpp"
#include "host_device.hpp"
#include "support/parallel.hpp"
#include "testing.hpp"
#include "train/presets.hpp"
#include "train/resolve.hpp"

namespace poise::gpu {
namespace {

Config config_of(std::string_view toml, const Assignments& base = {}) {
  constexpr std::string_view kSmall = R"(
backend = "scalar"
episode.time_limit = 25
dqn = { hidden = [20, 9], batch = 11, replay = 40, start_after = 5, target_period = 7 }
)";
  return resolve(base + assignments_in_toml(kSmall, "") + assignments_in_toml(toml, ""));
}

/// Between them, every environment and each way through the learner.
std::vector<Config> varied_configs() {
  return {
      config_of(R"(env = "rig")"),
      config_of(R"(env = "rig"
episode.past_actions = 3
rig = { force_levels = 5, delay_s = [0.01, 0.05], angle_noise_rad = 0.002, cart_friction_n = 0.1 }
dqn = { hidden = [33, 18, 5], activation = "tanh", double = true, loss = "huber", fits = 2 })"),
      config_of(R"(env = "rig-study"
dqn = { target_period = 0, fits = 3 })",
                preset("study-dqn")),
      config_of(R"(env = "CartPole-v1"
train.episode_steps = 9
dqn = { hidden = [], optimizer = "sgd", target_unit = "episodes", target_period = 2 })"),
      config_of(R"(env = "MountainCar-v0"
dqn = { hidden = [7], batch = 1 })"),
      config_of(R"(env = "Acrobot-v1"
dqn = { hidden = [128, 64], batch = 100, activation = "elu", train_every = 20, average = 2 })"),
  };
}

void train_to(Agent& agent, std::int64_t steps) {
  while (agent.steps() < steps && !agent.diverged()) {
    agent.train(std::array{&agent}, steps - agent.steps(), 0);
  }
}

/// Each tensor's bytes, by name.
using State = std::map<std::string, std::string>;

State state_of(Agent& agent) {
  State state;
  for (const Tensor& tensor : tensors_of(std::bind_front(&Agent::visit_state, &agent))) {
    tensor.for_each_stretch(
        [&](const char* start, std::size_t bytes) { state[tensor.name].append(start, bytes); });
  }
  return state;
}

void restore(Agent& agent, const State& state) {
  TensorVisitor load([&](const Tensor& tensor) {
    const char* next = state.at(tensor.name).data();
    tensor.for_each_stretch([&](char* start, std::size_t bytes) {
      std::memcpy(start, std::exchange(next, next + bytes), bytes);
    });
  });
  agent.visit_state(load);
  agent.restored();
}

void expect_same_state(Agent& agent, Agent& reference) {
  State state = state_of(agent);
  for (const auto& [name, bytes] : state_of(reference)) EXPECT_TRUE(state[name] == bytes) << name;
}

Score played(Agent& agent, const Config& config, int episodes) {
  return agent.play(config, std::bind_front(&Agent::act, &agent),
                    {3, Stream::kValidation, 10, episodes});
}

auto fields(const Score& score) {
  return std::tuple(score.episodes, score.successes, score.steps, score.returns);
}

auto fields(const std::vector<EpisodeRecord>& records) {
  std::vector<std::tuple<std::int64_t, std::int64_t, int, double, float, float>> all;
  all.reserve(records.size());
  for (const auto& [episode, step, length, reward, epsilon, loss] : records) {
    all.emplace_back(episode, step, length, reward, epsilon, loss);
  }
  return all;
}

/// Jobs are 17 steps long, so that they end within episodes.
struct StandIn {
  HostDevice device;
  Gpu gpu{device};

  explicit StandIn(HostBlock::Shape shape, std::size_t shared_bytes = 48 << 10)
      : device(shape, {"stand-in", 2, shared_bytes, 20'000'000, 17}) {}
};

std::unique_ptr<Agent> agent_on(Gpu& gpu, const Config& config) {
  return gpu.adopt(make_agent(config, 1), config);
}

void expect_the_cpus_bits(Gpu& gpu, const Config& config, int steps) {
  SCOPED_TRACE(name_of(config.env));
  const auto cpu = make_agent(config, 1);
  const auto agent = agent_on(gpu, config);
  train_to(*cpu, steps);
  train_to(*agent, steps);
  EXPECT_GT(agent->updates(), 0);
  EXPECT_EQ(fields(agent->finished), fields(cpu->finished));
  EXPECT_EQ(fields(played(*agent, config, 13)), fields(played(*cpu, config, 13)));
  expect_same_state(*agent, *cpu);
}

TEST(HostThreads, GiveTheCpusBitsWhereverTheArraysLie) {
  for (const auto& [threads, shared_bytes] :
       {std::pair<int, std::size_t>{1, kDeskBytes}, {3, 12 << 10}, {4, 227 << 10}}) {
    StandIn stand_in({threads}, shared_bytes);
    for (const Config& config : varied_configs()) expect_the_cpus_bits(stand_in.gpu, config, 60);
  }
}

TEST(HostThreads, GiveTheCpusBitsInABlockOfFullSize) {
  StandIn stand_in({256});
  const Config config = config_of(R"(env = "rig"
episode.time_limit = 3
dqn = { hidden = [64, 64], batch = 32, target_period = 2 })");
  expect_the_cpus_bits(stand_in.gpu, config, 8);
}

TEST(HostThreads, EndAJobAtTheLastEpisodeAFullReportOrDivergence) {
  HostDevice device({}, {"stand-in", 1, 48 << 10, 20'000'000, 1'000'000});
  Gpu gpu(device);
  const Config brief = config_of("episode.time_limit = 1");
  const auto agent = agent_on(gpu, brief);
  agent->train(std::array{agent.get()}, 1000, 5);
  EXPECT_EQ(agent->episodes(), 5);
  agent->train(std::array{agent.get()}, 1000, 0);
  EXPECT_EQ(agent->finished.size(), 5 + kMaxEndings);
  EXPECT_EQ(played(*agent, brief, 2 * kMaxEndings + 1).steps, 2 * kMaxEndings + 1);

  const Config wild = config_of(R"(dqn = { optimizer = "sgd", learning_rate = 1e6 })");
  const auto cpu = make_agent(wild, 1);
  const auto diverging = agent_on(gpu, wild);
  train_to(*cpu, 1000);
  train_to(*diverging, 1000);
  EXPECT_TRUE(diverging->diverged());
  EXPECT_EQ(diverging->steps(), cpu->steps());
}

TEST(HostThreads, TakeAsManyAgentsAsFitAndRefuseOneThatDoesNot) {
  StandIn stand_in({});
  EXPECT_EQ(stand_in.gpu.agents_at_once(config_of("")), 16);
  const Config large = config_of("dqn.replay = 100_000");
  std::vector<std::unique_ptr<Agent>> agents(stand_in.gpu.agents_at_once(large));
  for (auto& agent : agents) agent = agent_on(stand_in.gpu, large);
  EXPECT_THAT([&] { agent_on(stand_in.gpu, large); }, test::refuses("lower dqn.replay"));
  agents.pop_back();
  EXPECT_NO_THROW(agent_on(stand_in.gpu, large));
}

/// What must hold where multiplies and adds are fused: on a GPU, and on threads that do as it does.
class Fused : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    try {
      if (GetParam() == std::string("gpu")) gpu_ = &Gpu::get();
    } catch (const InputError& error) {
      // A GPU that is there but cannot be used is what these tests are to find.
      ASSERT_THAT(error.what(),
                  testing::ContainsRegex("no CUDA module|is not installed|no CUDA-capable device"));
      GTEST_SKIP() << error.what();
    }
  }

  StandIn stand_in_{{.threads = 2, .fuses = true}};
  Gpu* gpu_ = &stand_in_.gpu;
};

INSTANTIATE_TEST_SUITE_P(On, Fused, testing::Values("threads", "gpu"),
                         [](const auto& named) { return named.param; });

TEST_P(Fused, UpdatesMatchThePortableKernelsToRounding) {
  for (Config config : varied_configs()) {
    // Random actions keep rounding out of the experience. The epsilon keeps the optimiser from
    // magnifying the rounding of a gradient that is nearly zero.
    config.explore.warmup_steps = 1000;
    config.dqn.optimizer.epsilon = 1e-4F;
    const auto cpu = make_agent(config, 1);
    const auto agent = agent_on(*gpu_, config);
    train_to(*cpu, 45);
    train_to(*agent, 45);
    State state = state_of(*agent);
    for (const auto& [name, bytes] : state_of(*cpu)) {
      SCOPED_TRACE(fmt::format("{} in {}", name, name_of(config.env)));
      if (!name.ends_with("weight") && !name.ends_with("bias") && !name.ends_with("loss") &&
          !name.ends_with("losses")) {
        EXPECT_TRUE(state[name] == bytes);
        continue;
      }
      const auto* wanted = reinterpret_cast<const float*>(bytes.data());
      const auto* got = reinterpret_cast<const float*>(state[name].data());
      for (std::size_t i = 0; i < bytes.size() / sizeof(float); ++i) {
        ASSERT_NEAR(got[i], wanted[i], 2e-5 * (1 + std::abs(wanted[i])));
      }
    }
    EXPECT_EQ(played(*agent, config, 20).steps, played(*cpu, config, 20).steps);
  }
}

TEST_P(Fused, NeitherCompanyNorACheckpointChangesABit) {
  const std::vector<Config> configs = varied_configs();
  std::vector<std::unique_ptr<Agent>> together;
  together.reserve(configs.size());
  for (const Config& config : configs) together.push_back(agent_on(*gpu_, config));
  share_out(std::ssize(configs), static_cast<int>(configs.size()), [&](WorkQueue& queue) {
    while (const auto i = queue.next()) train_to(*together[*i], 70);
  });

  for (std::size_t i = 0; i < configs.size(); ++i) {
    const auto first = agent_on(*gpu_, configs[i]);
    const auto second = agent_on(*gpu_, configs[i]);
    train_to(*first, 31);
    train_to(*second, 3);
    restore(*second, state_of(*first));
    train_to(*second, 70);
    expect_same_state(*second, *together[i]);
  }
}

}  // namespace
}  // namespace poise::gpu

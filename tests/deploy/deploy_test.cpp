#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <functional>
#include <numeric>

#include "deploy/prune.hpp"
#include "deploy/quantise.hpp"
#include "deploy/skill.hpp"
#include "poise/core/stored_policy.hpp"
#include "train/policy.hpp"
#include "train/resolve.hpp"

namespace poise::deploy {
namespace {

Config network_config(const std::vector<int>& hidden, const char* activation = "relu") {
  return resolve({{"env", "Acrobot-v1"},
                  {"dqn.hidden", hidden},
                  {"dqn.activation", activation},
                  {"episode.time_limit", 3}});
}

FloatPolicy random_network(const Config& config, std::uint64_t seed, float weight, float bias) {
  FloatPolicy policy(config);
  policy.allocate();
  Random random{seed};
  for (FloatLayer& layer : policy.layers) {
    for (float& value : layer.weights) value = random.uniform(-weight, weight);
    for (float& value : layer.bias) value = random.uniform(-bias, bias);
  }
  return policy;
}

Lessons any_lessons(const Config& config) {
  return {config, [](const float*, int count, int* actions) { std::fill_n(actions, count, 0); }};
}

template <class Flat>
std::string bytes_of(const Config& config, Flat policy, Precision precision = Precision::kF32) {
  return policy_file_bytes(config, std::bind_front(&Flat::visit_state, &policy), precision);
}

std::vector<int> decisions(const Config& config, const std::string& bytes) {
  std::vector<int> actions(500);
  std::vector<float> inputs;
  Random random;
  for (std::size_t i = 0; i < actions.size(); ++i) {
    for (const Range range : config.ranges) inputs.push_back(range.draw(random));
  }
  Policy(config, PolicyFile(bytes, "test")).act(inputs.data(), 500, actions.data());
  return actions;
}

// Loading a quantised policy proves that no input can overflow it.
RC_GTEST_PROP(Quantise, WeightsOfAnySizeGiveIntegersThatCannotOverflow, (std::uint64_t seed)) {
  const auto any_size = [] {
    return std::pow(10.0F, static_cast<float>(*rc::gen::resize(100, rc::gen::inRange(-20, 9))));
  };
  const Config config = network_config({*rc::gen::inRange(1, 40), *rc::gen::inRange(1, 9)},
                                       *rc::gen::element("relu", "elu", "tanh"));
  const Precision precision =
      *rc::gen::element(Precision::kInt16, Precision::kInt8, Precision::kBinary);
  const float weight = any_size();
  const IntegerPolicy made = Quantiser(config, precision, any_lessons(config))
                                 .quantise(random_network(config, seed, weight, any_size()));
  const IntegerPolicy loaded(config, PolicyFile(bytes_of(config, made, precision), "test"));
  RC_ASSERT(loaded.layers[1].weights == made.layers[1].weights);
}

TEST(Quantise, FineTuningSeesTheWeightsThatWillBeExported) {
  const Config config = network_config({24, 12});
  const FloatPolicy policy = random_network(config, 2, 0.5F, 0.1F);
  const Quantiser quantiser(config, Precision::kBinary, any_lessons(config));
  FloatPolicy rounded = policy;
  quantiser.round(rounded);
  const std::vector<int> exported =
      decisions(config, bytes_of(config, quantiser.quantise(policy), Precision::kBinary));
  const auto differences = [&](const FloatPolicy& other) {
    return std::inner_product(exported.begin(), exported.end(),
                              decisions(config, bytes_of(config, other)).begin(), 0, std::plus{},
                              std::not_equal_to{});
  };
  EXPECT_LE(differences(rounded), 2);
  EXPECT_GT(differences(policy), 20);
}

TEST(Prune, RemovingConstantUnitsChangesNoDecision) {
  const Config config = network_config({16, 8}, "tanh");
  const Config half = network_config({8, 4}, "tanh");
  FloatPolicy policy = random_network(config, 3, 1, 0.3F);
  for (FloatLayer& layer : std::span(policy.layers).first(2)) {
    for (int unit = 0; unit < layer.outputs; unit += 2) {
      std::fill_n(&layer.weights[unit * layer.inputs], layer.inputs, 0.0F);
    }
  }
  const std::vector<int> before = decisions(config, bytes_of(config, policy));
  EXPECT_NE(std::ranges::min(before), std::ranges::max(before));
  EXPECT_EQ(decisions(half, bytes_of(half, prune(config, policy, half, any_lessons(config)))),
            before);
}

TEST(Skill, OneFailureInAHundredOrATwentiethOfTheReturnMayBeLost) {
  const auto score = [](int successes, double mean) {
    return Score{100, successes, 0, 100 * mean, 100 * mean * mean};
  };
  EXPECT_TRUE(kKeepsSkill.allows(score(100, -80), score(99, -83)));
  EXPECT_FALSE(kKeepsSkill.allows(score(100, -80), score(98, -80)));
  EXPECT_FALSE(kKeepsSkill.allows(score(100, -80), score(100, -85)));
  // Two policies that each succeed half the time often differ by this much.
  EXPECT_TRUE(kKeepsSkill.allows(score(50, 10), score(42, 10)));
}

struct Loading : testing::Test {
  Loading() { network.reset({}); }

  const Config config = network_config({5, 3});
  const OwnedTask task{config};
  std::vector<std::byte> memory = std::vector<std::byte>(1 << 14);
  Arena arena{memory};
  QNetwork network{arena, *task, config.dqn_settings().shape};
};

TEST_F(Loading, TakesAWholeFileOfTheRightShapeAndNoOther) {
  const std::string file = bytes_of(config, random_network(config, 4, 1, 1));
  const StateLister tensors = [&](TensorVisitor& visit) { network.visit_state(visit); };
  const std::string untouched = policy_file_bytes(config, tensors);

  for (std::size_t size = 0; size < file.size(); ++size) {
    EXPECT_FALSE(StoredPolicy(file.substr(0, size)).load_into(network));
  }
  for (const Config& other : {network_config({3, 5}), network_config({5, 3, 3})}) {
    EXPECT_FALSE(StoredPolicy(bytes_of(other, random_network(other, 4, 1, 1))).load_into(network));
  }
  EXPECT_EQ(policy_file_bytes(config, tensors), untouched);
  ASSERT_TRUE(StoredPolicy(file).load_into(network));
  EXPECT_EQ(policy_file_bytes(config, tensors), file);
}

TEST_F(Loading, SaysWhyItRefuses) {
  const auto file_of = [](const Config& other, float weight = 1) {
    return bytes_of(other, random_network(other, 4, weight, 1));
  };
  const auto expect = [&](const std::string& file, const char* cause, std::size_t in_file = 0,
                          std::size_t in_learner = 0) {
    const LoadResult result = StoredPolicy(file).load_into(network);
    ASSERT_FALSE(result) << cause;
    EXPECT_TRUE(std::string_view(result.refusal).find(cause) != std::string_view::npos)
        << result.refusal;
    EXPECT_EQ(std::pair(result.in_file, result.in_learner), std::pair(in_file, in_learner));
  };
  Config with_history = config;
  with_history.episode.past_actions = 2;
  IntegerPolicy integers(config, Precision::kInt8);
  integers.allocate();
  const Config tabular = resolve({{"env", "MountainCar-v0"}, {"algo", "q"}});
  FloatPolicy table(tabular);
  table.allocate();
  const std::string whole = file_of(config);

  expect("a text of some length", "no policy");
  expect(whole.substr(0, whole.size() - 1), "cut short");
  expect(file_of(with_history), "past action", 8, 6);
  expect(file_of(network_config({4, 3})), "hidden layers", 24, 30);
  expect(file_of(network_config({5})), "fewer layers");
  expect(file_of(network_config({5, 3, 3})), "more layers");
  expect(file_of(config, INFINITY), "NaN or infinite");
  expect(bytes_of(config, integers, Precision::kInt8), "integers");
  expect(bytes_of(tabular, table), "table");
}

}  // namespace
}  // namespace poise::deploy

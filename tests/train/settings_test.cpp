#include "train/settings.hpp"

#include "testing.hpp"
#include "train/presets.hpp"
#include "train/resolve.hpp"

namespace poise {
namespace {

Config with_flags(std::initializer_list<const char*> flags) {
  Assignments given;
  for (const char* flag : flags) given.push_back(assignment_in_flag(flag));
  return resolve(given);
}

TEST(Settings, EveryDefaultAndPresetReadsBackAsItself) {
  std::vector<Config> configs = {
      with_flags({"rig.delay_s=[0.001,0.0301]", "seed=999999999999999"})};
  for (const std::string_view name : preset_names()) configs.push_back(resolve(preset(name)));
  for (const std::string_view env : kEnvNames) {
    for (const std::string_view algo : kAlgoNames)
      configs.push_back(resolve({{"env", env}, {"algo", algo}}));
  }
  for (const Config& config : configs) {
    EXPECT_THAT(differences(config, resolve(assignments_in_toml(config_text(config), "text"))),
                testing::IsEmpty());
  }
}

TEST(Settings, FlagsTakeValuesAsPeopleTypeThem) {
  const Config typed = with_flags({"DQN.Hidden=128,64", "dqn.activation = ELU", "dqn.replay=1e5",
                                   "learn.discount=.9", "dqn.double=True", "env=cartpole-v1"});
  const Config clean =
      with_flags({"dqn.hidden=[128, 64]", "dqn.activation=\"elu\"", "dqn.replay=100000",
                  "learn.discount=0.9", "dqn.double=true", "env=CartPole-v1"});
  EXPECT_THAT(differences(typed, clean), testing::IsEmpty());
  EXPECT_THAT(clean.hidden, testing::ElementsAre(128, 64));
  EXPECT_THAT(with_flags({"dqn.hidden=[]"}).hidden, testing::IsEmpty());
}

TEST(Settings, ADecimalCommaIsNotTakenForARange) {
  EXPECT_THAT([] { with_flags({"rig.delay_s=0,02"}); }, test::refuses("must be a number"));
}

TEST(Settings, ARigThatTakesMoreStepsToFallLooksFurtherAhead) {
  EXPECT_EQ(with_flags({}).value.discount, 0.98F);
  EXPECT_EQ(with_flags({"rig.period_s=0.005"}).value.discount, 0.995F);
  EXPECT_EQ(with_flags({"rig.rod_length_m=1.22"}).value.discount, 0.99F);
  EXPECT_EQ(with_flags({"rig.period_s=0.005", "learn.discount=0.9"}).value.discount, 0.9F);
}

TEST(Settings, APresetsFrictionAndDelayFollowTheRigButAUsersDoNot) {
  const Assignments small = {{"rig.cart_mass_kg", 0.017},
                             {"rig.rod_mass_kg", 0.017},
                             {"rig.weight_mass_kg", 0.009},
                             {"rig.period_s", 0.002}};
  const RigSettings scaled = resolve(preset("robust") + small).rig;
  EXPECT_FLOAT_EQ(scaled.cart_friction_n.high, 0.03F);
  EXPECT_FLOAT_EQ(scaled.pivot_damping_n_m_s.high, 1e-4F);
  EXPECT_FLOAT_EQ(scaled.delay_s.high, 0.006F);
  const Assignments measured = {assignment_in_flag("rig.cart_friction_n=[0,0.3]")};
  EXPECT_EQ(resolve(preset("robust") + small + measured).rig.cart_friction_n.high, 0.3F);
  EXPECT_EQ(resolve(preset("robust")).rig.cart_friction_n.high, 0.3F);
}

TEST(Settings, ALaggingRigShowsThePolicyItsActionsInFlight) {
  EXPECT_EQ(with_flags({}).episode.past_actions, 0);
  EXPECT_EQ(with_flags({"rig.delay_s=0.04"}).episode.past_actions, 2);
  EXPECT_EQ(with_flags({"rig.delay_s=[0,0.01]", "rig.angle_noise_rad=0.001"}).episode.past_actions,
            2);
  EXPECT_EQ(with_flags({"rig.delay_s=0.04", "episode.past_actions=0"}).episode.past_actions, 0);
}

}  // namespace
}  // namespace poise

#include "train/lockstep.hpp"

#include <gtest/gtest.h>

namespace poise {
namespace {

TEST(Lockstep, GivesTheBitsOfSteppingOneByOne) {
  const RigSettings rough = {.rod_length_m = {0.05F, 0.6F},
                             .angle_limit_rad = 2,
                             .force_levels = 3,
                             .delay_s = {0, 0.05F},
                             .cart_friction_n = {0, 0.3F},
                             .pivot_damping_n_m_s = 1e-4F,
                             .angle_noise_rad = 0.001F};
  RigSettings rough_study = rough;
  rough_study.model = RigModel::kStudy;
  for (const RigSettings& settings :
       {RigSettings{}, {.model = RigModel::kStudy}, rough, rough_study}) {
    const Rig rig(settings);
    for (std::size_t count = 1; count <= kLockstepLanes; ++count) {
      Lanes<Episode<Rig>> together;
      Lanes<Episode<Rig>*> lanes{};
      for (std::size_t i = 0; i < count; ++i)
        (lanes[i] = &together[i])->start(rig, Random::from(i));
      Lanes<Episode<Rig>> alone = together;
      Random random;
      for (int step = 0; step < 30; ++step) {
        Lanes<int> actions{};
        for (int& action : actions) action = static_cast<int>(random.below(rig.actions()));
        step_in_lockstep<Rig>(rig, {100}, {lanes.data(), count}, actions.data(),
                              [&](int i, const Transition& transition) {
                                EXPECT_EQ(transition.reward,
                                          alone[i].step(rig, {100}, actions[i]).reward);
                                EXPECT_EQ(together[i].state().motion, alone[i].state().motion);
                              });
      }
      EXPECT_EQ(together[count - 1].steps(), 30);
    }
  }
}

}  // namespace
}  // namespace poise

#include "drive/controllers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "support/error.hpp"
#include "train/policy.hpp"
#include "train/resolve.hpp"

namespace poise::drive {
namespace {

/// A target that swings to and fro, and pushes that each last a few periods.
class Shaker {
 public:
  explicit Shaker(const RigSettings& model)
      : period_s_(model.period_s),
        reach_(model.track_length_m.low / 6),
        // Well below the pole's own frequency, where the cart can follow.
        rate_(0.4F * math::sqrt(model.gravity_m_s2.low / model.rod_length_m.high)) {}

  float disturb(Motion& motion) {
    constexpr float kPush = 0.3F;
    const float phase = rate_ * period_s_ * static_cast<float>(step_++);
    motion[2] -= reach_ * std::sin(phase) * std::sin(phase / 7);
    if (random_.uniform() < period_s_ / 0.06F) push_ = random_.uniform(-kPush, kPush);
    return push_;
  }

 private:
  float period_s_;
  float reach_;
  float rate_;
  Random random_;
  std::int64_t step_ = 0;
  float push_ = 0;
};

}  // namespace

void check_suits_rig(const Config& config, const RigSettings& model, std::string_view name) {
  constexpr float kMostForce = 1.5F;
  if (config.env == EnvId::kRigStudy) {
    throw InputError("{} is for rig-study, whose pole does not move as a real one does", name);
  }
  if (config.env != EnvId::kRig) {
    throw InputError("{} observes {}, but a rig gives {}", name,
                     fmt::join(facts_of(config).observations, ", "),
                     fmt::join(Rig::kObservations, ", "));
  }
  if (config.rig.period_s != model.period_s) {
    throw InputError("{} acts every {} s, but the rig's model has a period of {} s", name,
                     config.rig.period_s, model.period_s);
  }
  if (config.rig.force_n.low > kMostForce * model.force_n.high) {
    throw InputError("{} pushes with {} N, but the rig's model has only {} N", name,
                     config.rig.force_n.middle(), model.force_n.middle());
  }
}

Controller policy_controller(const PolicyFile& file, const RigSettings& model) {
  const Config config = resolve(file.settings());
  check_suits_rig(config, model, file.origin());
  const int past = config.episode.past_actions;
  return {[policy = std::make_shared<Policy>(config, file), rig = Rig(config.rig), past,
           full_force = model.force_n.middle(),
           inputs = std::vector<float>(Motion().size() + past)](const Motion& motion) mutable {
            float* actions = std::ranges::copy(motion, inputs.data()).out;
            int action = 0;
            policy->act(inputs.data(), 1, &action);
            remember_action(action, rig.actions(), actions, actions, past);
            return std::clamp(rig.action_value(action) / full_force, -1.0F, 1.0F);
          },
          config.rig.velocity_smoothing};
}

Controller lqr_controller(const RigSettings& model, bool shake) {
  const std::vector<float> gains = lqr_gains(model);
  return {[gains, shake, shaker = Shaker(model),
           inputs = std::vector<float>(gains.size())](Motion motion) mutable {
    const float push = shake ? shaker.disturb(motion) : 0;
    const auto commands = std::ranges::copy(motion, inputs.begin()).out;
    const float feedback = std::inner_product(gains.begin(), gains.end(), inputs.begin(), 0.0F);
    std::shift_right(commands, inputs.end(), 1);
    return *commands = std::clamp(push - feedback, -1.0F, 1.0F);
  }};
}

}  // namespace poise::drive

#include "drive/drive.hpp"

#include <cmath>

#include "support/error.hpp"
#include "train/resolve.hpp"

namespace poise::drive {

Config model_config(const RigFile& rig) {
  Config config = resolve(rig.model_settings());
  if (config.env != EnvId::kRig) {
    throw InputError("{} is for {}, but a rig's model must be for rig", rig.model.string(),
                     name_of(config.env));
  }
  return config;
}

Json balance_once(LiveRig& rig, const Controller& controller, const Operator& person,
                  double seconds, LogWriter* log) {
  std::string_view outcome = "held";
  const float period_s = rig.model().period_s;
  Json cause = nullptr;
  std::int64_t steps = 0;
  struct {
    double angle = 0;
    double position = 0;
    double command = 0;
  } squares;
  try {
    rig.get_ready(person);
    const double start = rig.loop().seconds();
    auto status = LiveRig::Status::kBalancing;
    while (status == LiveRig::Status::kBalancing &&
           static_cast<double>(steps) < std::round(seconds / period_s)) {
      const Motion motion = rig.motion();
      const double time = rig.loop().seconds() - start;
      const float command = controller.command(motion);
      status = rig.balance(command);
      if (log != nullptr) log->add(time, {motion[0], motion[2], command});
      ++steps;
      squares.angle += motion[0] * motion[0];
      squares.position += motion[2] * motion[2];
      squares.command += command * command;
    }
    if (status != LiveRig::Status::kBalancing) {
      const bool fell = status == LiveRig::Status::kFell;
      outcome = fell ? "fell" : "near_end";
      cause = fell ? "the pole fell" : "the cart came near an end stop";
    }
  } catch (const Stopped&) {
    outcome = "interrupted";
  } catch (const Fault& error) {
    outcome = "fault";
    cause = error.what();
  }
  rig.loop().stop_motor();

  const auto count = static_cast<double>(steps);
  const auto rms = [&](double sum) { return steps > 0 ? Json(std::sqrt(sum / count)) : nullptr; };
  return {{"outcome", outcome},
          {"cause", cause},
          {"steps", steps},
          {"balanced_s", std::round(count * period_s * 1e4) / 1e4},
          {"angle_rms_rad", rms(squares.angle)},
          {"position_rms_m", rms(squares.position)},
          {"command_rms", rms(squares.command)},
          {"timing", rig.loop().timing()}};
}

}  // namespace poise::drive

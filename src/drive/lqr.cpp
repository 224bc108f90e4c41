#include <Eigen/Core>
#include <Eigen/LU>

#include "drive/controllers.hpp"
#include "drive/live_rig.hpp"
#include "poise/env/rig.hpp"
#include "support/error.hpp"

namespace poise::drive {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// next = a * state + b * command. The state is the motion, then the latest commands.
struct LinearRig {
  MatrixXd a;
  VectorXd b;
};

/// Differentiates the simulator about upright. Dry friction has no slope there, so it is left out.
LinearRig linearise(RigSettings model) {
  constexpr float kSmall = 1e-3F;
  model.cart_friction_n = 0;
  const RigBody body = typical_body(model, model.period_s);
  const float delay = model.delay_s.middle() / model.period_s;
  const auto whole = static_cast<int>(delay);
  const float early_s = (delay - static_cast<float>(whole)) * model.period_s;
  const auto response = [&](const Motion& start, float early, float late) -> VectorXd {
    const float force = model.force_n.middle();
    const Motion part = body.advance(model.model, start, early * force, early_s);
    const Motion end = body.advance(model.model, part, late * force, model.period_s - early_s);
    return Eigen::Vector4d(end[0], end[1], end[2], end[3]) / kSmall;
  };

  // One command more than the delay needs, for what moved the rig between its last two readings.
  const int size = 4 + whole + 2;
  LinearRig rig = {MatrixXd::Zero(size, size), VectorXd::Unit(size, 4)};
  for (int i = 0; i < 4; ++i) {
    Motion start{};
    start[i] = kSmall;
    rig.a.col(i).head(4) = response(start, 0, 0);
  }
  rig.a.col(4 + whole).head(4) = response({}, kSmall, 0);
  if (whole == 0) {
    rig.b.head(4) = response({}, 0, kSmall);
  } else {
    rig.a.col(3 + whole).head(4) = response({}, 0, kSmall);
  }
  for (int i = 5; i < size; ++i) rig.a(i, i - 1) = 1;
  return rig;
}

/// Iterates the Riccati equation, with a cost of 1 for a full command.
VectorXd optimal_gains(const LinearRig& rig, const VectorXd& costs) {
  constexpr int kMostIterations = 1'000'000;
  MatrixXd value = costs.asDiagonal();
  VectorXd gains = VectorXd::Zero(costs.size());
  for (int i = 0; i < kMostIterations; ++i) {
    const VectorXd pushed = value * rig.b;
    VectorXd better = rig.a.transpose() * pushed / (1 + rig.b.dot(pushed));
    const MatrixXd closed = rig.a - rig.b * better.transpose();
    value = closed.transpose() * value * closed + better * better.transpose();
    value.diagonal() += costs;
    if ((better - gains).norm() < 1e-10 * better.norm()) return better;
    gains = better;
  }
  throw InputError("no linear controller balances the rig that the model describes");
}

}  // namespace

std::vector<float> lqr_gains(const RigSettings& model) {
  const LinearRig rig = linearise(model);
  const Eigen::Index size = rig.b.size();
  // Bryson's rule: the angle's limit, or a third of the way to a stop, costs as a full command.
  VectorXd costs = VectorXd::Zero(size);
  costs[0] = std::pow(model.angle_limit_rad, -2);
  costs[2] = std::pow(model.track_length_m.low / 6, -2);
  const VectorXd gains = optimal_gains(rig, costs);

  // An estimated velocity is a mean over the last period. So write both the state and what is seen
  // in terms of the motion a period ago and the commands since, and eliminate those.
  MatrixXd state = MatrixXd::Identity(size, size);
  state.topLeftCorner(4, 4) = rig.a.topLeftCorner(4, 4);
  state.col(4).head(4) = rig.b.head(4);
  state.topRightCorner(4, size - 5) = rig.a.block(0, 4, 4, size - 5);
  MatrixXd seen = state;
  for (const int i : {0, 2}) {
    seen.row(i + 1) = state.row(i) / model.period_s;
    seen(i + 1, i) -= 1 / model.period_s;
  }
  const VectorXd on_seen = MatrixXd(seen.transpose()).lu().solve(state.transpose() * gains);
  return {on_seen.begin(), on_seen.end()};
}

}  // namespace poise::drive

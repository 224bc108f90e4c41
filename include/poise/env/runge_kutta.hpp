#pragma once

#include <array>

namespace poise {

/// The four numbers that describe a machine with two degrees of freedom.
using Motion = std::array<float, 4>;

/// One step of the classical Runge-Kutta method. rates(motion) is the motion's derivative.
template <class Rates>
constexpr Motion runge_kutta(const Motion& start, float seconds, const Rates& rates) {
  const auto along = [&](const Motion& rate, float time) {
    return Motion{start[0] + time * rate[0], start[1] + time * rate[1], start[2] + time * rate[2],
                  start[3] + time * rate[3]};
  };
  const Motion k1 = rates(start);
  const Motion k2 = rates(along(k1, seconds / 2));
  const Motion k3 = rates(along(k2, seconds / 2));
  const Motion k4 = rates(along(k3, seconds));
  const auto sum = [&](int i) { return (k1[i] + 2 * (k2[i] + k3[i])) + k4[i]; };
  return along({sum(0), sum(1), sum(2), sum(3)}, seconds * (1.0F / 6));
}

}  // namespace poise

#include "poise/power/histogram_policies.hpp"
#include "poise/power/learn.hpp"
#include "poise/power/manager.hpp"
#include "poise/power/rules.hpp"
#include "poise/power/sarsa.hpp"
#include "poise/power/share.hpp"
#include "poise/power/tree.hpp"

namespace poise::power {

template class Manager<FixedTimeouts>;
template class Manager<AdaptiveTimeout>;
template class Manager<Predictive>;
template class Manager<Probabilistic>;
template class Manager<Stochastic>;
template class Manager<LearningTree>;
template class Manager<Share>;
template class Manager<Sarsa>;
template class Manager<FixedSarsa>;
template class Manager<Learn>;
template class Manager<SmallLearn>;

// Firmware makes its ladder at compile time, and so needs no floating point for learn.
constexpr State kRadio[] = {{.power_w = 0.9}, {.power_w = 0, .wake_s = 0.3, .wake_j = 0.9}};
static_assert(make_ladder(kRadio).steps[0].break_even == kSecond);
static_assert(sizeof(Learn) <= 5200 && sizeof(SmallLearn) <= 2200);

}  // namespace poise::power

#pragma once

#include <optional>
#include <stdexcept>

#include "poise/power/histogram_policies.hpp"
#include "poise/power/learn.hpp"
#include "poise/power/rules.hpp"
#include "poise/power/sarsa.hpp"
#include "poise/power/share.hpp"
#include "poise/power/tree.hpp"
#include "power/hardware_model.hpp"
#include "power/policy_kind.hpp"

namespace poise::power {

/// Calls `use` with a new policy of a causal kind. `timeout` replaces break-even for kTimeout.
template <class Use>
auto with_policy(PolicyKind kind, const Ladder& ladder, std::optional<Nanos> timeout, Use use) {
  switch (kind) {
    case PolicyKind::kAlwaysOn:
      return use(FixedTimeouts::after(kNever));
    case PolicyKind::kGreedy:
      return use(FixedTimeouts::after(0));
    case PolicyKind::kTimeout:
      return use(timeout ? FixedTimeouts::after(*timeout) : FixedTimeouts::at_break_even(ladder));
    case PolicyKind::kAdaptiveTimeout:
      return use(AdaptiveTimeout{});
    case PolicyKind::kPredictive:
      return use(Predictive{});
    case PolicyKind::kProbabilistic:
      return use(Probabilistic{});
    case PolicyKind::kStochastic:
      return use(Stochastic{});
    case PolicyKind::kTree:
      return use(LearningTree{});
    case PolicyKind::kShare:
      return use(Share{});
    case PolicyKind::kSarsa:
      return use(Sarsa{});
    case PolicyKind::kSarsaFixed:
      return use(FixedSarsa{});
    case PolicyKind::kLearn:
      return use(Learn{});
    case PolicyKind::kLearnSmall:
      return use(BlockLearn(ladder));
    case PolicyKind::kBestTimeout:
    case PolicyKind::kOracle:
      break;
  }
  throw std::logic_error("this policy needs the whole trace");
}

}  // namespace poise::power

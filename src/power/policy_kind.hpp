#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "support/names.hpp"

namespace poise::power {

enum class PolicyKind : std::uint8_t {
  kAlwaysOn,
  kGreedy,
  kTimeout,
  kAdaptiveTimeout,
  kPredictive,
  kProbabilistic,
  kStochastic,
  kTree,
  kShare,
  kSarsa,
  kLearn,
  kBestTimeout,
  kOracle,
  // The forms for hardware, which run only when named.
  kSarsaFixed,
  kLearnSmall,
};

inline constexpr int kUsualPolicies = static_cast<int>(PolicyKind::kOracle) + 1;

inline constexpr std::array<std::string_view, 15> kPolicyNames = {
    "always-on",  "greedy",        "timeout",    "adaptive-timeout",
    "predictive", "probabilistic", "stochastic", "tree",
    "share",      "sarsa",         "learn",      "best-timeout",
    "oracle",     "sarsa-fixed",   "learn-small"};

constexpr std::string_view name_of(PolicyKind kind) { return kPolicyNames[static_cast<int>(kind)]; }

/// Whether it decides from the past alone.
constexpr bool is_causal(PolicyKind kind) {
  return kind != PolicyKind::kBestTimeout && kind != PolicyKind::kOracle;
}

/// Throws InputError for an unknown name.
inline PolicyKind find_policy(std::string_view name) {
  return static_cast<PolicyKind>(find_name("policy", name, kPolicyNames));
}

}  // namespace poise::power

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "poise/power/ladder.hpp"
#include "power/device.hpp"
#include "power/policy_kind.hpp"
#include "power/provider.hpp"
#include "power/trace.hpp"

namespace poise::power {

/// What a policy did with one idle period.
struct Decision {
  Nanos start = 0;
  Nanos length = 0;
  std::span<const Nanos> timeouts;  ///< By step of the ladder.
  int state = 0;                    ///< The deepest reached.
  std::string_view winner;          ///< For sarsa; otherwise empty.
  int reward = 0;                   ///< For sarsa; otherwise 0.
};
using DecisionSink = std::function<void(const Decision&)>;

/// One policy on one device, which must outlive it.
class Runner {
 public:
  explicit Runner(const Device& device) : provider_(device) {}
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  virtual void feed(std::span<const BusyPeriod> periods) = 0;
  [[nodiscard]] Outcome outcome() const { return provider_.outcome(); }

 protected:
  Provider provider_;
};

/// For a causal kind. `timeout` replaces break-even for kTimeout. Unless `poll` is 0, the policy
/// sees the device and acts only at its multiples, as the governor does.
std::unique_ptr<Runner> make_runner(PolicyKind kind, const Device& device, const Ladder& ladder,
                                    std::optional<Nanos> timeout = {}, DecisionSink sink = {},
                                    Nanos poll = 0);

std::unique_ptr<Runner> make_fixed_runner(const Device& device, const Ladder& ladder,
                                          const Plan& timeouts, Nanos poll = 0);

/// Follows whatever `timeouts`, which must outlive it, holds as each idle period begins.
std::unique_ptr<Runner> make_steered_runner(const Device& device, const Ladder& ladder,
                                            const Plan& timeouts);

/// Knows each idle period's length, takes the state that is cheapest for it and wakes just in time.
/// It delays nothing, and no budget binds it.
std::unique_ptr<Runner> make_oracle(const Device& device);

}  // namespace poise::power

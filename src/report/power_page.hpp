#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <span>

#include "power/simulate.hpp"
#include "report/page.hpp"

namespace poise::report {

/// What the 2007 paper's selector chose and earned, over a trace of any length.
class WinnerTimeline {
 public:
  void add(const power::Decision& decision);
  /// `suffix` ends the ids of its charts and its table.
  void add_to(Page& page, const std::string& suffix) const;

 private:
  /// For each candidate, its rewards and then its punishments.
  static constexpr std::size_t kOutcomes = 8;

  struct Stretch {
    std::array<std::int64_t, kOutcomes> counts{};
    std::array<double, kOutcomes> first_s{};
    double last_s = 0;

    void merge(const Stretch& later);
  };

  Buckets<Stretch> stretches_{1024};
};

/// Follows a simulation, and then makes its page.
class PowerReport {
 public:
  /// The sink for a policy's decisions, or an empty one. Call it for the runs in their order.
  power::DecisionSink sink_for(power::PolicyKind kind);

  [[nodiscard]] Page page(std::span<const power::Run> runs,
                          const power::SimulationSettings& settings) const;

 private:
  std::deque<WinnerTimeline> timelines_;
};

}  // namespace poise::report

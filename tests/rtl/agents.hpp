#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "poise/power/learn.hpp"
#include "poise/power/sarsa.hpp"
#include "poise_power.h"
#include "power/hardware_model.hpp"

/// The core's two policies, as the hardware block shows them. All arithmetic is the core's.
namespace poise::power::rtl {

inline constexpr Ticks kBreakEven = Ladder::kTicksPerBreakEven;
inline constexpr Ticks kNoTimeout = UINT32_MAX / 2;

struct Choice {
  std::uint32_t winner = 0;
  Ticks timeout = kBreakEven;
  Ticks adaptive = kBreakEven;
  SmallShape::Scale::Weights forecast{};
};

struct Lesson {
  std::optional<std::uint64_t> entry;  ///< What is written to the table.
  std::int32_t reward = 0;
};

class LearnAgent {
 public:
  using Scale = SmallShape::Scale;
  static constexpr std::uint32_t kId = POISE_POWER_ID_LEARN;
  static constexpr bool kForecasts = true;
  static constexpr int kDecidedAt = 243;  ///< The clock of an idle period, from 1.
  static constexpr int kEntryStep = 0;
  static constexpr std::uint32_t kFirstWinner = Scale::of(kBreakEven);

  Choice choose(Ticks busy) {
    const Scale::Weights forecast = learner_.forecast({busy});
    const Ticks timeout = learner_.timeout(forecast);
    return {static_cast<std::uint32_t>(Scale::of(timeout)), timeout, timeout, forecast};
  }

  Lesson observe(Ticks busy, Ticks length) {
    Lesson lesson;
    if (length >= Scale::kLeast) {
      constexpr std::array kWidths = {8, 7, 7, 7, 7, 8, 8, 7};
      const auto context = learner_.context({busy});
      std::uint64_t entry = Scale::of(length);
      for (int at = SmallShape::kFeatures; at-- > 0;) entry = entry << kWidths[at] | context[at];
      lesson.entry = entry;
    }
    learner_.observe({busy}, length);
    lesson.reward = reward();
    return lesson;
  }

  [[nodiscard]] std::int32_t reward() const { return learner_.guard().funds(kBreakEven); }
  [[nodiscard]] static std::int32_t q_value(std::uint32_t /*address*/) { return 0; }

 private:
  Learner<SmallShape> learner_;
};

class SarsaAgent {
 public:
  static constexpr std::uint32_t kId = POISE_POWER_ID_SARSA;
  static constexpr bool kForecasts = false;
  static constexpr int kDecidedAt = 1;
  static constexpr int kEntryStep = 10;
  static constexpr std::uint32_t kFirstWinner = POISE_POWER_WINNER_TIMEOUT;

  [[nodiscard]] Choice choose(Ticks busy) const {
    return {static_cast<std::uint32_t>(sarsa_.selector.winner()),
            static_cast<Ticks>(std::min<Nanos>(sarsa_.timeout(busy), kNoTimeout)),
            static_cast<Ticks>(predictive_.timeout(kBreakEven))};
  }

  Lesson observe(Ticks busy, Ticks length) {
    const std::uint32_t address =
        4 * sarsa_.selector.state() + static_cast<int>(sarsa_.selector.winner());
    sarsa_.observe(busy, length);
    predictive_.observe(kBreakEven, length + 1);
    return {address << 16 | static_cast<std::uint16_t>(q_value(address)), reward()};
  }

  [[nodiscard]] std::int32_t reward() const { return sarsa_.selector.reward(); }
  [[nodiscard]] std::int32_t q_value(std::uint32_t address) const {
    return sarsa_.selector.values()[address / 4][address % 4].raw;
  }

 private:
  SarsaInTicks sarsa_;
  PredictiveRule predictive_;
};

}  // namespace poise::power::rtl

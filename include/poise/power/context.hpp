#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "poise/core/fixed.hpp"
#include "poise/power/bins.hpp"

namespace poise::power {

/// What is known as an idle period begins, beyond the periods before it.
struct Moment {
  Ticks busy = 0;                ///< The length of the busy period that has just ended.
  std::uint8_t time_of_day = 0;  ///< In 256ths of a day, from any midnight.
};

/// Sums up the recent past in bytes, so that two pasts are alike when their bytes are close.
///
/// Idle periods are graded by length. A blip ends a run of requests, a pause ends a burst as well,
/// and a rest ends a session too. Each byte is a logarithm, shifted down by how little it matters.
class History {
 public:
  static constexpr int kMaxFeatures = 16;

  /// The first `kFeatures` features, which come in order of use. The first eight need no clock.
  template <int kFeatures>
  [[nodiscard]] constexpr std::array<std::uint8_t, kFeatures> context(Moment moment) const {
    const Ticks session_time = add(session_time_, moment.busy);
    const auto from_midnight = [](int time) { return std::min(time & 255, 256 - (time & 255)); };
    const std::array<int, kMaxFeatures> features = {
        std::min(log(gaps_[0]), 255),
        log(burst_gaps_) >> 1,
        log(pauses_[0]) >> 2,
        log(session_gaps_) >> 1,
        log(session_time) >> 2,
        trend_,
        log(last_burst_gaps_),
        log(session_pauses_) >> 1,
        log(gaps_[1]) >> 2,
        log(pauses_[1]) >> 3,
        log(pauses_[2]) >> 3,
        log(last_rest_) >> 2,
        log(add(last_cycle_, session_time)) >> 2,
        log(run_gaps_) >> 3,
        from_midnight(moment.time_of_day) >> 3,
        from_midnight(moment.time_of_day + 64) >> 3,
    };
    std::array<std::uint8_t, kFeatures> context{};
    for (int at = 0; at < kFeatures; ++at) context[at] = static_cast<std::uint8_t>(features[at]);
    return context;
  }

  /// `counts` says whether the period was long enough to be in a bin.
  constexpr void observe(Moment moment, Ticks length, bool counts) {
    gaps_ = {length, gaps_[0]};
    if (counts) trend_ += (log(std::min(length, 4 * kBreakEven)) - trend_) >> 2;
    run_gaps_ = length >= kBlip ? 0 : one_more(run_gaps_);
    if (length >= kPause) {
      pauses_ = {length, pauses_[0], pauses_[1]};
      last_burst_gaps_ = burst_gaps_;
      burst_gaps_ = 0;
      session_pauses_ = one_more(session_pauses_);
    } else {
      burst_gaps_ = one_more(burst_gaps_);
    }
    session_gaps_ = one_more(session_gaps_);
    session_time_ = add(add(session_time_, moment.busy), length);
    if (length >= kRest) {
      last_rest_ = length;
      last_cycle_ = session_time_;
      session_time_ = session_gaps_ = session_pauses_ = 0;
    }
  }

  [[nodiscard]] constexpr bool is_sound() const {
    return trend_ >= 0 && trend_ <= log(kMaxTicks) &&
           std::max({gaps_[0], gaps_[1], pauses_[0], pauses_[1], pauses_[2], last_rest_,
                     last_cycle_, session_time_, run_gaps_, burst_gaps_, last_burst_gaps_,
                     session_gaps_, session_pauses_}) <= kMaxTicks;
  }

 private:
  static constexpr Ticks kBreakEven = Ladder::kTicksPerBreakEven;
  static constexpr Ticks kBlip = kBreakEven / 128;
  static constexpr Ticks kPause = kBreakEven / 8;
  static constexpr Ticks kRest = kBreakEven * 3 / 2;
  static constexpr std::uint32_t kMaxCount = 4095;

  static constexpr int log(std::uint32_t value) { return fixed_log2<4>(value + 1); }
  static constexpr Ticks add(Ticks a, Ticks b) { return std::min(a + b, kMaxTicks); }
  static constexpr std::uint32_t one_more(std::uint32_t count) {
    return std::min(count + 1, kMaxCount);
  }

  // Arrays hold the latest first.
  std::array<Ticks, 2> gaps_ = {kBreakEven, kBreakEven};
  std::array<Ticks, 3> pauses_ = {kBreakEven, kBreakEven, kBreakEven};
  Ticks last_rest_ = kBreakEven;
  Ticks last_cycle_ = 0;  ///< The last session with the rest that ended it.
  Ticks session_time_ = 0;
  std::uint32_t run_gaps_ = 0;
  std::uint32_t burst_gaps_ = 0;
  std::uint32_t last_burst_gaps_ = 0;
  std::uint32_t session_gaps_ = 0;
  std::uint32_t session_pauses_ = 0;
  std::int32_t trend_ = 12 << 4;  ///< A moving average of the logarithms of idle times.
};

}  // namespace poise::power

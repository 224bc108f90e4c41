#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "power/trace.hpp"

namespace poise::power {

/// Puts requests in order and joins those that overlap.
class PeriodBuilder {
 public:
  /// How many later requests may be listed before one.
  static constexpr std::size_t kWindow = 1 << 16;

  explicit PeriodBuilder(const PeriodSink& sink) : sink_(sink) { pending_.reserve(2 * kWindow); }

  /// `start` counts from any origin. A fault goes to `source.fail()`, which says where it is.
  void add(Nanos start, Nanos duration, const auto& source) {
    if (duration < 0) source.fail("the request ends before it starts");
    if (start < floor_) {
      source.fail("this request comes after more than {} later ones; sort the trace by time",
                  kWindow);
    }
    earliest_ = std::min(earliest_, start);
    latest_ = std::max(latest_, start + std::min(duration, kMaxSpan + 1));
    if (latest_ - kMaxSpan > earliest_) {
      source.fail("this makes the trace longer than the limit of 20 years; is the unit right?");
    }
    insert({start, start + duration});
  }

  /// Hands over what is left. False if there was no request at all.
  bool finish();

 private:
  static constexpr Nanos kMaxSpan = kDay * 365 * 20;

  struct Request {
    Nanos start;
    Nanos end;
  };

  void insert(Request request) {
    // Most disorder is between neighbours, and mending that here spares a sort.
    constexpr std::size_t kNear = 32;
    pending_.push_back(request);
    std::size_t at = pending_.size() - 1;
    for (; at > 0 && pending_[at - 1].start > request.start && sorted_; --at) {
      pending_[at] = pending_[at - 1];
      sorted_ = pending_.size() - at < kNear;
    }
    pending_[at] = request;
    if (pending_.size() == 2 * kWindow) release(kWindow);
  }

  void release(std::size_t count);

  const PeriodSink& sink_;
  std::vector<Request> pending_;
  std::vector<BusyPeriod> batch_;
  std::optional<BusyPeriod> open_;
  Nanos earliest_ = INT64_MAX;
  Nanos latest_ = INT64_MIN;
  Nanos floor_ = INT64_MIN;  ///< The start of the last request released.
  bool sorted_ = true;
};

}  // namespace poise::power

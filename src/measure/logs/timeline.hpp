#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace poise::measure {

/// Turns a log's stamps into seconds from its first row that never go back.
///
/// A row that is slightly early joins the latest one. After a jump back (a clock that was set, the
/// end of summer time, a logger that restarted), the log carries on from where it was.
class Timeline {
 public:
  double place(std::int64_t ns) {
    if (rows_++ == 0) first_ns_ = previous_ns_ = ns;
    falls_ += ns < previous_ns_ ? 1 : 0;
    rises_ += ns > previous_ns_ ? 1 : 0;
    previous_ns_ = ns;

    const double written = static_cast<double>(ns - first_ns_) / 1e9;
    const double ahead = written + shift_ - latest_;
    if (ahead < 0 || shift_ != 0) {
      const double usual_step = latest_ / static_cast<double>(std::max<std::int64_t>(rises_, 1));
      const double slight = std::max(1.0, 5 * usual_step);
      if (ahead < -slight) {
        shift_ += usual_step - ahead;
        ++jumps_;
      } else if (ahead > slight && written >= latest_ - slight) {
        shift_ = 0;  // The jump was a stray stamp, and the clock is back.
      }
    }
    latest_ = std::max(latest_, written + shift_);
    return latest_;
  }

  [[nodiscard]] double first_s() const { return static_cast<double>(first_ns_) / 1e9; }
  [[nodiscard]] bool runs_backwards() const { return falls_ > rises_; }

  void add_notes(std::vector<std::string>& notes) const {
    if (jumps_ > 0)
      notes.push_back(fmt::format(
          "the clock jumped back {} time(s); the log is taken to go on without a break", jumps_));
    if (falls_ > jumps_)
      notes.push_back(
          fmt::format("the time steps back slightly {} time(s); those rows count with the latest",
                      falls_ - jumps_));
  }

 private:
  std::int64_t rows_ = 0;
  std::int64_t first_ns_ = 0;
  std::int64_t previous_ns_ = 0;
  std::int64_t rises_ = 0;
  std::int64_t falls_ = 0;
  std::int64_t jumps_ = 0;
  double shift_ = 0;
  double latest_ = 0;
};

}  // namespace poise::measure

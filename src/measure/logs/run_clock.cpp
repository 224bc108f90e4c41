#include "measure/logs/run_clock.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <utility>

#include "support/error.hpp"

namespace poise::measure {
namespace {

using tabular::TimeBase;

constexpr double kHourSeconds = 3600;
constexpr double kDaySeconds = 24 * kHourSeconds;

std::pair<std::int64_t, TimeBase> parse_start(const std::string& text) {
  if (const auto unix_ns = tabular::scaled_integer(text, 9)) return {*unix_ns, TimeBase::kUtc};
  const auto stamp = tabular::parse_stamp(text);
  const auto ns =
      stamp && !stamp->order_open ? stamp->ns(tabular::DateOrder::kUnknown) : std::nullopt;
  if (!stamp || !ns)
    throw InputError(
        "--start takes a time such as '2024-01-31 21:05:01', 21:05:01 or Unix seconds");
  return {*ns, tabular::base_of(*stamp)};
}

/// What the run's machine showed on its clock this long after the run began.
std::string clock_text(const RunTime& run, double after_s, bool dated, bool exact = false) {
  const std::int64_t ms =
      std::llround(1000 * std::clamp(run.started_unix_s + run.utc_offset_s + after_s, 0.0, 1e11));
  const std::tm time = fmt::gmtime(static_cast<std::time_t>(ms / 1000));
  return (dated ? fmt::format("{:%F %T}", time) : fmt::format("{:%T}", time)) +
         (exact && ms % 1000 != 0 ? fmt::format(".{:03}", ms % 1000) : "");
}

/// How far ahead the log's clock is, if it would cover the run were it in another time zone.
std::optional<double> zone_lead_s(const RunTime& run, double offset_s, double length_s) {
  constexpr double kWidestS = 26 * kHourSeconds;
  const double least = -offset_s;
  const double most = length_s - run.seconds - offset_s;
  for (const double step : {kHourSeconds, kHourSeconds / 2, kHourSeconds / 4}) {
    const double lead = step * (least > 0 ? std::ceil(least / step) : std::floor(most / step));
    if (lead >= least && lead <= most && std::abs(lead) <= kWidestS) return lead;
  }
  return std::nullopt;
}

}  // namespace

double run_offset_s(const RunTime& run, const LogSource& log, const std::string& start) {
  const auto [first_ns, base] = start.empty()
                                    ? std::pair(log.time_ns, log.base.value_or(TimeBase::kElapsed))
                                    : parse_start(start);
  if (base == TimeBase::kElapsed)
    throw InputError("{} has no clock times; say when its first row was taken with --start",
                     log.name);
  const double offset = run.started_unix_s + (base == TimeBase::kUtc ? 0 : run.utc_offset_s) -
                        static_cast<double>(first_ns) * 1e-9;
  return base == TimeBase::kTimeOfDay ? offset - kDaySeconds * std::floor(offset / kDaySeconds)
                                      : offset;
}

std::string how_it_misses(const RunTime& run, double offset_s, double length_s, bool dated) {
  // Without a date, a log that starts just after the run was taken for the day before's.
  if (!dated && offset_s > length_s && offset_s > kDaySeconds / 2) offset_s -= kDaySeconds;
  const std::string miss =
      offset_s < 0 ? fmt::format("starts {:.6g} s after", -offset_s)
                   : fmt::format("ends {:.6g} s before", offset_s + run.seconds - length_s);
  const auto lead_s = zone_lead_s(run, offset_s, length_s);
  const std::string remedy =
      lead_s
          ? fmt::format("If its clock is {:g} h {}, as in another time zone, add --start '{}'",
                        std::abs(*lead_s) / kHourSeconds, *lead_s > 0 ? "ahead" : "behind",
                        clock_text(run, -offset_s - *lead_s, dated, true))
          : "If the clocks differ, give the time of its first row by the run's clock with --start";
  return fmt::format("{} the run did: it covers {} to {}, and the run {} to {}. {}", miss,
                     clock_text(run, -offset_s, dated), clock_text(run, length_s - offset_s, dated),
                     clock_text(run, 0, dated), clock_text(run, run.seconds, dated), remedy);
}

}  // namespace poise::measure

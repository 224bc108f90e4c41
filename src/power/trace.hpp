#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "poise/power/ladder.hpp"

namespace poise::power {

/// Requests that overlap or touch. Times count from the trace's first request.
struct BusyPeriod {
  Nanos start = 0;
  Nanos end = 0;
  std::uint64_t requests = 1;

  bool operator==(const BusyPeriod&) const = default;
};

/// Takes a trace's busy periods in order, a batch at a time.
using PeriodSink = std::function<void(std::span<const BusyPeriod>)>;

/// What the user says where the file does not. Messages name each by its option.
struct TraceOptions {
  std::string format;  ///< csv, msr, blkparse, fio or pcap; told from the contents if empty.
  std::string time_unit;
  std::string date_order;
  std::string time_column;
  std::string duration_column;
  std::string signal_column;
  std::string disk;                          ///< Which one, in a trace of several.
  std::optional<double> busy_above_percent;  ///< By default 0, or the noise of Windows' counter.
};

/// Streams a file, a pipe or ("-") standard input in fixed memory. Throws InputError for a fault,
/// and for a trace with no request.
void read_trace(const std::filesystem::path& path, const TraceOptions& options,
                const PeriodSink& sink);

}  // namespace poise::power

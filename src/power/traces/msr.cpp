#include "power/traces/formats.hpp"
#include "support/names.hpp"
#include "tabular/number.hpp"

namespace poise::power {
namespace {

/// Issue time, host, disk, Read or Write, offset, size, response time. Times are in 100 ns.
enum MsrColumn : std::uint8_t { kIssued, kHost, kDisk, kType, kOffset, kSize, kResponse, kColumns };

std::int64_t msr_ticks(const tabular::TableReader& table, MsrColumn column) {
  const auto ticks = tabular::scaled_integer(table.cell(column), 0);
  if (!ticks || *ticks < 0) {
    table.fail("'{}' in {} is not a time in units of 100 ns", tabular::shown(table.cell(column)),
               table.label(column));
  }
  return *ticks;
}

}  // namespace

bool is_msr(const tabular::TableReader& table) {
  if (table.columns().size() != kColumns || table.sample().empty()) return false;
  const tabular::Row& row = table.sample().front();
  const std::string type = lower_case(row[kType]);
  // Windows file times, which count from 1601, have had 18 digits since 1917.
  return (type == "read" || type == "write") && row[kIssued].size() == 18 &&
         row[kIssued].find_first_not_of("0123456789") == std::string::npos;
}

void read_msr(tabular::TableReader& table, const TraceOptions& options, PeriodBuilder& out) {
  const auto nanos = [](std::int64_t ticks) {
    return 100 * std::clamp(ticks, -kNever / 100, kNever / 100);
  };
  DiskChoice disk(options);
  std::optional<std::int64_t> origin;
  while (table.next()) {
    const std::int64_t issued = msr_ticks(table, kIssued);
    const std::int64_t response = msr_ticks(table, kResponse);
    if (!disk.keeps(table.cell(kDisk), table.lines())) continue;
    origin = origin.value_or(issued);
    out.add(nanos(issued - *origin), nanos(response), table);
  }
}

}  // namespace poise::power

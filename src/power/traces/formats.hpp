#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "power/trace.hpp"
#include "power/traces/period_builder.hpp"
#include "support/error.hpp"
#include "tabular/line_reader.hpp"
#include "tabular/table_reader.hpp"
#include "tabular/text.hpp"
#include "tabular/time_column.hpp"

/// A reader for each format, and how to know the format from a file's start.
namespace poise::power {

bool is_pcap(std::string_view head);
void read_pcap(const std::filesystem::path& path, PeriodBuilder& out);

bool is_fio(std::string_view head);
void read_fio(tabular::LineReader& lines, PeriodBuilder& out);

bool is_blkparse(const tabular::LineReader& lines);
void read_blkparse(tabular::LineReader& lines, const TraceOptions& options, PeriodBuilder& out);

bool is_msr(const tabular::TableReader& table);
void read_msr(tabular::TableReader& table, const TraceOptions& options, PeriodBuilder& out);

/// A table of requests or of samples.
void read_table(tabular::TableReader& table, const TraceOptions& options, PeriodBuilder& out);

/// For a trace that does not say which disk a request was for.
inline void refuse_disk_choice(const TraceOptions& options, std::string_view file,
                               std::string_view kind) {
  if (!options.disk.empty() && options.disk != "all")
    throw InputError("--disk cannot apply to {}, {}", file, kind);
}

/// Keeps one disk's requests. Several disks' together would make each look busier than it is.
class DiskChoice {
 public:
  explicit DiskChoice(const TraceOptions& options) : disk_(options.disk), chosen_(!disk_.empty()) {}

  bool keeps(std::string_view disk, const tabular::LineReader& lines) {
    if (disk == disk_ || disk.empty() || (chosen_ && disk_ == "all")) return true;
    if (chosen_) return false;
    if (!disk_.empty()) {
      lines.fail("the trace has disks {} and {}; choose one with --disk, or give --disk all",
                 tabular::shown(disk_), tabular::shown(disk));
    }
    disk_ = disk;
    return true;
  }

 private:
  std::string disk_;
  bool chosen_;
};

}  // namespace poise::power

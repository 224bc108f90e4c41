#include "power/trace.hpp"

#include <array>
#include <string_view>

#include "power/traces/formats.hpp"
#include "support/error.hpp"
#include "support/names.hpp"

namespace poise::power {
namespace {

enum class Format : std::uint8_t { kCsv, kMsr, kBlkparse, kFio, kPcap, kUnstated };
constexpr std::array<std::string_view, 5> kFormatNames = {"csv", "msr", "blkparse", "fio", "pcap"};

void read_requests(const std::filesystem::path& path, const TraceOptions& options,
                   PeriodBuilder& out) {
  const Format format =
      options.format.empty()
          ? Format::kUnstated
          : static_cast<Format>(find_name("format", options.format, kFormatNames));
  const bool unstated = format == Format::kUnstated;
  const auto read_packets = [&] {
    refuse_disk_choice(options, path.string(), "a packet capture");
    read_pcap(path, out);
  };
  if (format == Format::kPcap) return read_packets();

  tabular::LineReader lines(path);
  if (unstated && is_pcap(lines.head())) {
    if (!std::filesystem::is_regular_file(path)) {
      throw InputError("{} is a packet capture in a pipe; give --format pcap", lines.name());
    }
    return read_packets();
  }
  if (format == Format::kFio || (unstated && is_fio(lines.head()))) {
    refuse_disk_choice(options, lines.name(), "a fio log");
    return read_fio(lines, out);
  }
  if (format == Format::kBlkparse || (unstated && is_blkparse(lines))) {
    return read_blkparse(lines, options, out);
  }
  tabular::TableReader table(std::move(lines));
  if (format == Format::kMsr || (unstated && is_msr(table))) return read_msr(table, options, out);
  read_table(table, options, out);
}

}  // namespace

void read_trace(const std::filesystem::path& path, const TraceOptions& options,
                const PeriodSink& sink) {
  PeriodBuilder builder(sink);
  read_requests(path, options, builder);
  if (builder.finish()) return;
  throw InputError("{} has no requests{}", path == "-" ? "standard input" : path.string(),
                   options.disk.empty() ? "" : " for disk " + options.disk);
}

}  // namespace poise::power

#include "govern/capture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>

#include "govern/traffic.hpp"
#include "measure/sensor.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace poise::govern {
namespace {

using power::to_nanos;
using power::to_seconds;

/// Joins polls that found a request in flight into one row.
class TraceWriter {
 public:
  explicit TraceWriter(const std::filesystem::path& path)
      : name_(path.empty() ? "standard output" : path) {
    if (!path.empty()) {
      owned_.reset(std::fopen(path.c_str(), "wx"));
      if (!owned_ && errno == EEXIST)
        throw InputError("{} exists; give another --out", path.string());
      if (!owned_) throw_file_error("write", path);
    }
    put("time_s,duration_s\n");
  }

  void note(Nanos time, bool in_flight) {
    start_ = start_.value_or(time);
    if (in_flight) return;
    put(fmt::format("{:.6f},{:.6f}\n", to_seconds(*start_), to_seconds(time - *start_)));
    start_.reset();
    ++rows_;
  }

  [[nodiscard]] bool open() const { return start_.has_value(); }
  [[nodiscard]] std::uint64_t rows() const { return rows_; }

 private:
  void put(const std::string& text) {
    if (!append_whole(owned_ ? owned_.get() : stdout, text)) throw_file_error("write", name_);
  }

  std::filesystem::path name_;
  File owned_;
  std::optional<Nanos> start_;
  std::uint64_t rows_ = 0;
};

}  // namespace

CaptureResult capture(const CaptureSettings& settings, const std::atomic<bool>& interrupted) {
  const LinuxSystem system(measure::system_root());
  Traffic traffic(require_hardware(system.root(), settings.device, settings.sysfs));
  TraceWriter writer(settings.out);
  const Nanos origin = system.clocks().boot;
  const Nanos interval = to_nanos(settings.interval_s);
  const Nanos end = settings.duration_s ? to_nanos(*settings.duration_s) : kNever;
  Nanos time = 0;
  for (bool stop = false; !stop;) {
    sleep_until(origin + std::min(time - time % interval + interval, end));
    time = system.clocks().boot - origin;
    stop = interrupted || time >= end;
    if (traffic.stirred() || writer.open()) writer.note(time, traffic.in_flight() && !stop);
  }
  return {to_seconds(time), writer.rows()};
}

}  // namespace poise::govern

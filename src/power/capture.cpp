#include "power/capture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <ctime>

#include "poise/power/ladder.hpp"
#include "power/activity.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace poise::power {
namespace {

/// Goes on counting while the system is suspended, and never steps.
Nanos boot_time() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return now.tv_sec * kSecond + now.tv_nsec;
}

/// A signal cuts it short.
void pause_for(Nanos time) {
  const timespec length{time / kSecond, time % kSecond};
  nanosleep(&length, nullptr);
}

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
  const ActivityCounters counters(settings.device, settings.sysfs);
  Activity before = counters.read();
  TraceWriter writer(settings.out);
  const Nanos origin = boot_time();
  const Nanos interval = to_nanos(settings.interval_s);
  const Nanos end = settings.duration_s ? to_nanos(*settings.duration_s) : kNever;
  Nanos time = 0;
  for (bool stop = false; !stop;) {
    const Nanos elapsed = boot_time() - origin;
    pause_for(std::clamp(end - elapsed, Nanos{0}, interval - elapsed % interval));
    time = boot_time() - origin;
    stop = interrupted || time >= end;
    const Activity now = counters.read();
    if (now.busy_since(before) || writer.open()) writer.note(time, now.in_flight && !stop);
    before = now;
  }
  return {to_seconds(time), writer.rows()};
}

}  // namespace poise::power

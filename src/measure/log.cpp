#include "measure/log.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "measure/ledger.hpp"
#include "measure/logs/log_source.hpp"
#include "measure/logs/run_clock.hpp"
#include "measure/logs/timeline.hpp"
#include "measure/telemetry.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace poise::measure {
namespace {

using tabular::TimeBase;

void check_ranges(const LogOptions& options) {
  const auto within = [](std::optional<double> value, double least) {
    return !value || (*value >= least && *value <= 1e9);
  };
  if (!within(options.interval_s, 1e-9))
    throw InputError("the interval must be a positive number of seconds");
  if (!within(options.from_s, 0) || !within(options.to_s, options.from_s.value_or(0) + 1e-9))
    throw InputError("--from must be 0 or more, and --to later");
  if (!within(options.idle_s, 0) || !within(options.idle_power_w, 0))
    throw InputError("the idle time and power must be 0 or more");
  if (!within(options.columns.volts, 1e-9)) throw InputError("--volts must be positive");
}

/// One pass over a log whose first row has been read.
class LogPass {
 public:
  LogPass(LogSource& log, const LogOptions& options, FileSet& files)
      : log_(log),
        options_(options),
        timed_(log.base || options.interval_s),
        window_(choose_window()),
        total_(choose_total(log.channels, options.rails)),
        ledger_(log.channels, total_, window_) {
    if (options.idle_s > 0 && !options.idle_power_w) {
      const double end = idle_end_s();
      idle_window_ = {std::max(0.0, end - options.idle_s), end};
      idle_ = std::make_unique<Ledger>(log.channels, total_, idle_window_);
    }
    // Each of turbostat's rows covers the interval before it.
    if (options.interval_s &&
        std::ranges::count(log.channels, Method::kMeanOfStep, &Channel::method) > 0) {
      lead_s_ = *options.interval_s;
      ledger_.begin_at(0);
    }
    if (!options.telemetry.empty()) {
      telemetry_ = &files.add(options.telemetry);
      telemetry_->write(telemetry_header(ledger_));
    }
  }

  Cost run() {
    double time = 0;
    do {
      const double before = time;
      time =
          lead_s_ + (log_.base ? timeline_.place(log_.time_ns)
                               : static_cast<double>(log_.step) * options_.interval_s.value_or(0));
      ledger_.add(time, log_.values);
      if (idle_) idle_->add(time, log_.values);
      if (telemetry_ != nullptr && window_.holds(time))
        telemetry_->write(
            telemetry_row(ledger_, time - window_.from, started_unix_s(), log_.values));
      if (window_.from >= 0 && before > window_.to + kPastWindowSeconds) break;
    } while (log_.next());

    Cost cost = ledger_.cost(length(time));
    cost.source = log_.format;
    cost.telemetry = options_.telemetry.filename();
    cost.started_unix_s = started_unix_s();
    cost.sound = cost.sound && !log_.apparent;
    add_notes(cost);
    if (options_.run && !cost.energy_j) refuse_attachment(cost);
    cost.idle_power_w = options_.idle_power_w;
    if (idle_ && cost.mean_power_w) add_idle_power(cost);
    return cost;
  }

 private:
  /// Rails in rows of their own need their next row too.
  static constexpr double kPastWindowSeconds = 60;

  [[nodiscard]] Window choose_window() const {
    if (!timed_ && (options_.run || options_.from_s || options_.to_s || options_.idle_s > 0 ||
                    !options_.telemetry.empty())) {
      throw InputError("{} has no times; give the seconds between its rows with --interval",
                       log_.name);
    }
    if (!options_.run) return {options_.from_s.value_or(0), options_.to_s.value_or(Window().to)};
    const double from = run_offset_s(*options_.run, log_, options_.start);
    return {from, from + options_.run->seconds};
  }

  /// Just before any reading that may have been taken during the work.
  [[nodiscard]] double idle_end_s() const {
    constexpr double kInstant = 1e-6;
    if (!options_.run) return window_.from > 0 ? window_.from - kInstant : options_.idle_s;
    // A row that is stamped in whole seconds was taken up to one later.
    const bool whole_seconds = log_.base && log_.time_ns % tabular::kSecondNs == 0;
    return window_.from - options_.run->busy_before_s - (whole_seconds ? 1 : kInstant);
  }

  void add_idle_power(Cost& cost) const {
    const double seconds = idle_window_.to - idle_window_.from;
    if (seconds <= 0) {
      cost.notes.emplace_back(
          "the log starts too late to show the idle power; give that with --idle-power");
      return;
    }
    const Cost idle = idle_->cost(seconds);
    cost.idle_power_w = idle.mean_power_w;
    if (!idle.mean_power_w) {
      cost.notes.push_back(fmt::format(
          "{:.3g} s of this log cannot show the idle power; give a longer --idle, or --idle-power",
          seconds));
    } else if (seconds < options_.idle_s / 2) {
      cost.notes.push_back(fmt::format("the log holds only {:.3g} s of idling", seconds));
    }
  }

  [[nodiscard]] std::optional<double> started_unix_s() const {
    if (options_.run) return options_.run->started_unix_s;
    if (log_.base != TimeBase::kUtc) return std::nullopt;
    return timeline_.first_s() + window_.from - lead_s_;
  }

  [[nodiscard]] std::optional<double> length(double end) const {
    if (timeline_.runs_backwards())
      throw InputError("the times in {} run backwards; sort it with the oldest row first",
                       log_.name);
    if (options_.run && (window_.from < 0 || end < window_.to)) {
      throw InputError(
          "{} {}", log_.name,
          how_it_misses(*options_.run, window_.from, end, log_.base != TimeBase::kTimeOfDay));
    }
    if (end <= window_.from && window_.from > 0)
      throw InputError("{} ends at {:.6g} s, before --from", log_.name, end);
    return end > 0 ? std::optional(std::min(end, window_.to) - window_.from) : std::nullopt;
  }

  void add_notes(Cost& cost) const {
    std::vector<std::string> notes = log_.notes();
    timeline_.add_notes(notes);
    if (!timed_) {
      notes.emplace_back(
          "the log has no times: give the seconds between its rows with --interval to get energy");
    } else if (!cost.seconds) {
      notes.emplace_back("the log holds one moment, which gives power but no energy");
    } else if (log_.base && options_.interval_s && lead_s_ == 0) {
      notes.emplace_back("the log's own times were used, not --interval");
    }
    cost.notes.insert(cost.notes.begin(), notes.begin(), notes.end());
  }

  [[noreturn]] void refuse_attachment(const Cost& cost) const {
    const double needed_s = kSoundPeriods * cost.period_s.value_or(0);
    throw InputError("{} gives no energy for the run: {}{}", log_.name,
                     cost.notes.empty() ? "it holds no power" : cost.notes.back(),
                     cost.seconds < cost.period_s
                         ? fmt::format("; run it with --repeat-for {:.0f}", std::ceil(needed_s))
                         : "");
  }

  LogSource& log_;
  const LogOptions& options_;
  bool timed_;
  Window window_;
  Total total_;
  Ledger ledger_;
  Window idle_window_;
  std::unique_ptr<Ledger> idle_;
  Timeline timeline_;
  double lead_s_ = 0;
  AtomicFile* telemetry_ = nullptr;
};

}  // namespace

Cost read_log(const std::filesystem::path& path, const LogOptions& options) {
  FileSet files;
  Cost cost = read_log(path, options, files);
  files.commit();
  return cost;
}

Cost read_log(const std::filesystem::path& path, const LogOptions& options, FileSet& files) {
  check_ranges(options);
  if (std::error_code absent; std::filesystem::equivalent(path, options.telemetry, absent)) {
    throw InputError("the telemetry would replace the log {}", path.string());
  }
  tabular::LineReader lines(path);
  const std::string name = lines.name();
  const std::unique_ptr<LogSource> log = is_tegrastats(lines) ? open_tegrastats(std::move(lines))
                                         : is_pmic_log(lines)
                                             ? open_pmic_log(std::move(lines))
                                             : open_table_log(std::move(lines), options.columns);
  log->name = name;
  tidy_names(log->channels);
  log->values.resize(log->channels.size());
  if (!log->next()) throw InputError("{} holds no readings", name);
  return LogPass(*log, options, files).run();
}

}  // namespace poise::measure

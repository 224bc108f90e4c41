#include "govern/service.hpp"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <utility>

#include "govern/governor.hpp"
#include "measure/sensor.hpp"
#include "power/summary.hpp"
#include "support/append_log.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/folders.hpp"

namespace poise::govern {
namespace {

constexpr Nanos kReportInterval = 15 * kSecond;
constexpr std::string_view kStatusFile = "status.json";
/// Within the run folder, so that an observer is never in the way of a governor that acts.
constexpr std::string_view kObserverFolder = "observer";
constexpr std::size_t kMostReportBytes = 1 << 24;

std::atomic<bool> restarting = false;

/// Whether a governor that acts is keeping this file up to date.
bool is_a_governors(const std::filesystem::path& metrics) {
  constexpr std::chrono::duration<double> kLongestPause(3 * kMostInterval);
  std::error_code missing;
  const auto written = std::filesystem::last_write_time(metrics, missing);
  return !missing && std::filesystem::file_time_type::clock::now() - written < kLongestPause &&
         metrics_show_action(read_file(metrics, kMostReportBytes));
}

/// Writes the status file and the Prometheus file, and keeps others of its kind out of its folder.
class Publisher {
 public:
  /// A governor that acts on nothing can do without a folder.
  Publisher(System& system, const Settings& settings)
      : system_(system),
        settings_(settings),
        folder_(settings.acts() ? settings.run_dir : settings.run_dir / kObserverFolder) {
    try {
      make_folder(folder_);
      lock_.emplace(folder_ / "lock");
      std::filesystem::permissions(folder_ / "lock", std::filesystem::perms::owner_read |
                                                         std::filesystem::perms::owner_write);
      remove_drafts(folder_);
    } catch (const std::runtime_error& error) {
      if (settings.acts())
        throw InputError("{}; a governor needs root, and only one can run", error.what());
      lock_.reset();
      system.log(fmt::format("{}, so the report comes only at the end", error.what()));
    }
    // A wrong path is better refused now than logged later.
    if (!settings.prometheus.empty() && !yields_metrics())
      const AtomicFile trial(settings.prometheus);
    if (!settings.acts()) return;
    make_folder(settings.state_dir);
    remove_drafts(settings.state_dir);
  }

  /// Gives the status file's text. A failure is logged, as the devices must still be looked after.
  std::string publish(const Governor& governor, Nanos valid_until) {
    const std::vector<DeviceStatus> devices = governor.status();
    std::string text = status_json(devices, settings_, valid_until);
    try {
      if (lock_) write_file(folder_ / kStatusFile, text);
      if (!settings_.prometheus.empty() && !yields_metrics())
        write_file(settings_.prometheus, status_metrics(devices));
      failing_ = false;
    } catch (const std::runtime_error& error) {
      if (!std::exchange(failing_, true)) system_.log(error.what());
    }
    return text;
  }

 private:
  bool yields_metrics() {
    const bool yields = !settings_.acts() &&
                        std::filesystem::is_regular_file(settings_.prometheus) &&
                        is_a_governors(settings_.prometheus);
    if (!std::exchange(yielding_, yields) && yields)
      system_.log(settings_.prometheus.string() + " is left to the governor that writes it");
    return yields;
  }

  System& system_;
  const Settings& settings_;
  std::filesystem::path folder_;
  std::optional<AppendLog> lock_;
  bool failing_ = false;
  bool yielding_ = false;
};

}  // namespace

std::string serve(Settings settings, std::optional<double> duration_s, bool json,
                  const std::atomic<bool>& interrupted) {
  std::signal(SIGPIPE, SIG_IGN);  // A log that has closed must not end it before it has restored.
  std::signal(SIGCHLD, SIG_DFL);  // Were it ignored, a command's failure would be lost.
  std::signal(SIGUSR1, [](int) { restarting = true; });
  LinuxSystem system(measure::system_root());
  settings.default_folders(system.root());
  Publisher publisher(system, settings);
  const auto log_period = [&](const std::string& id, const power::Decision& period) {
    if (period.state == 0) return;
    system.log(fmt::format("{} was idle for {}, with a timeout of {}", id,
                           power::time_text(power::to_seconds(period.length)),
                           power::time_text(power::to_seconds(period.timeouts[0]))));
  };
  Governor governor(system, settings, settings.verbose ? Watcher(log_period) : Watcher());
  if (settings.devices.empty())
    system.log("no device is named, so it only observes; Ctrl-C ends it with a report");

  const Nanos interval = power::to_nanos(settings.interval_s);
  Nanos now = system.clocks().boot;
  const Nanos end = duration_s ? now + power::to_nanos(*duration_s) : kNever;
  for (Nanos next_report = now;; now = system.clocks().boot) {
    governor.poll();
    if (interrupted || restarting || now >= end) break;
    if (now >= next_report) {
      next_report = now + kReportInterval;
      publisher.publish(governor, now + 3 * std::max(kReportInterval, interval));
    }
    sleep_until(std::min(now - now % interval + interval, end));
  }
  governor.stop(restarting && !interrupted ? Ending::kRestart : Ending::kForGood);
  return shown_status(publisher.publish(governor, 0), now, json);
}

std::string read_status(const std::filesystem::path& run_dir, bool json) {
  const LinuxSystem system(measure::system_root());
  Settings settings{.run_dir = run_dir};
  settings.default_folders(system.root());
  const Nanos boot = system.clocks().boot;
  // A running governor's report, or else the later of its last one and an observer's.
  std::optional<std::filesystem::file_time_type> latest;
  std::string text;
  for (const auto& folder : {settings.run_dir, settings.run_dir / kObserverFolder}) {
    const std::filesystem::path path = folder / kStatusFile;
    if (!std::filesystem::exists(path) || std::filesystem::last_write_time(path) < latest) continue;
    latest = std::filesystem::last_write_time(path);
    text = read_file(path, kMostReportBytes);
    if (is_current(text, boot)) break;
  }
  if (!latest) throw InputError("no governor has reported in {}", settings.run_dir.string());
  return shown_status(text, boot, json);
}

void require_device(const std::string& name) {
  if (name.find("disk/by-") == name.npos) require_hardware(measure::system_root(), name);
}

}  // namespace poise::govern

#include "govern/service.hpp"

#include <algorithm>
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

/// Writes the status file and the Prometheus file, and keeps other governors out of the run folder.
class Publisher {
 public:
  /// A governor that acts on nothing needs no run folder.
  Publisher(System& system, const Settings& settings) : system_(system), settings_(settings) {
    const bool acts = !settings.observe &&
                      std::ranges::any_of(settings.devices, [](const DeviceSettings& device) {
                        return device.method != Method::kObserve;
                      });
    // A wrong path is better refused now than logged later.
    if (!settings.prometheus.empty()) const AtomicFile trial(settings.prometheus);
    try {
      make_folder(settings.run_dir);
      lock_.emplace(settings.run_dir / "lock");
      std::filesystem::permissions(
          settings.run_dir / "lock",
          std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
      remove_drafts(settings.run_dir);
    } catch (const std::runtime_error& error) {
      if (acts) throw InputError("{}; a governor needs root, and only one can run", error.what());
      lock_.reset();
      system.log(fmt::format("{}, so the report comes only at the end", error.what()));
    }
    if (!acts) return;
    make_folder(settings.state_dir);
    remove_drafts(settings.state_dir);
  }

  /// Gives the status file's text. A failure is logged, as the devices must still be looked after.
  std::string publish(const Governor& governor, Nanos valid_until) {
    const std::vector<DeviceStatus> devices = governor.status();
    std::string text = status_json(devices, settings_, valid_until);
    try {
      if (lock_) write_file(settings_.run_dir / kStatusFile, text);
      if (!settings_.prometheus.empty()) write_file(settings_.prometheus, status_metrics(devices));
      failing_ = false;
    } catch (const std::runtime_error& error) {
      if (!std::exchange(failing_, true)) system_.log(error.what());
    }
    return text;
  }

 private:
  System& system_;
  const Settings& settings_;
  std::optional<AppendLog> lock_;
  bool failing_ = false;
};

}  // namespace

std::string serve(Settings settings, std::optional<double> duration_s, bool json,
                  const std::atomic<bool>& interrupted) {
  std::signal(SIGPIPE, SIG_IGN);  // A log that has closed must not end it before it has restored.
  std::signal(SIGCHLD, SIG_DFL);  // Were it ignored, a command's failure would be lost.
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
    if (interrupted || now >= end) break;
    if (now >= next_report) {
      next_report = now + kReportInterval;
      publisher.publish(governor, now + 3 * std::max(kReportInterval, interval));
    }
    sleep_until(std::min(now - now % interval + interval, end));
  }
  governor.stop();
  return shown_status(publisher.publish(governor, 0), now, json);
}

std::string read_status(const std::filesystem::path& run_dir, bool json) {
  const LinuxSystem system(measure::system_root());
  Settings settings{.run_dir = run_dir};
  settings.default_folders(system.root());
  const std::filesystem::path path = settings.run_dir / kStatusFile;
  if (!std::filesystem::exists(path))
    throw InputError("no governor has reported in {}", settings.run_dir.string());
  return shown_status(read_file(path, 1 << 24), system.clocks().boot, json);
}

void require_device(const std::string& name) {
  if (name.find("disk/by-") == name.npos) require_hardware(measure::system_root(), name);
}

}  // namespace poise::govern

#include <fmt/core.h>

#include <memory>

#include "cli/interrupt.hpp"
#include "cli/power.hpp"
#include "govern/capture.hpp"

namespace poise::cli {

void add_power_capture(CLI::App& power) {
  auto settings = std::make_shared<govern::CaptureSettings>();
  CLI::App* command =
      power.add_subcommand("capture", "Record when a Linux disk or network interface is busy");
  command->add_option("DEVICE", settings->device, "Such as sda, /dev/disk/by-id/... or wlan0")
      ->required();
  command->add_option("--out", settings->out,
                      "A new file, best on another disk; else standard output");
  command
      ->add_option("--duration", settings->duration_s, "Seconds to record; else until interrupted")
      ->check(number_between(0, 1e9));
  command
      ->add_option("--interval", settings->interval_s, "Seconds between readings of the counters")
      ->check(number_between(1e-4, 3600))
      ->capture_default_str();
  command->add_option("--sysfs", settings->sysfs, "Where sysfs is mounted, if not at /sys");
  command->callback([settings] {
    const govern::CaptureResult result = govern::capture(*settings, catch_interrupts());
    fmt::print(stderr, "{} was busy {} times in {:.1f} s\n", settings->device, result.rows,
               result.seconds);
  });
}

}  // namespace poise::cli

#include "cli/rig_session.hpp"

#include <fmt/core.h>

#include "cli/interrupt.hpp"
#include "drive/descriptor.hpp"

namespace poise::cli {
namespace {

void wait_for_enter() {
  const std::atomic<bool>& stop = catch_interrupts();
  const drive::Descriptor input(dup(STDIN_FILENO));
  for (char key = 0; key != '\n';) {
    if (stop) throw Stopped();
    if (input.wait(drive::Clock::now() + std::chrono::milliseconds(50)) == 0) continue;
    if (read(*input, &key, 1) != 1) throw InputError("the input ended before Enter was pressed");
  }
}

}  // namespace

void add_rig_option(CLI::App& command, std::string& path) {
  command.add_option("--rig", path, "How the rig is wired; see docs/rig.md")
      ->type_name("FILE.toml")
      ->required();
}

drive::Operator operator_at_terminal() {
  // The bell is for someone whose eyes are on the pole.
  const char* bell = isatty(STDERR_FILENO) != 0 ? "\a" : "";
  return {[bell](std::string_view news) { fmt::print(stderr, "{}{}\n", news, bell); },
          [](std::string_view request) {
            fmt::print(stderr, "{} Then press Enter, and keep still for 3 s.\n", request);
            wait_for_enter();
          }};
}

RigSession::RigSession(const drive::RigFile& file, const RigSettings& model)
    : calibration(drive::Calibration::read(file)),
      loop(file, model.period_s, catch_interrupts()),
      rig(loop, file, model,
          drive::LiveRig::homed(calibration, loop, file, operator_at_terminal())) {}

std::string timing_text(const Json& timing) {
  if (timing.is_null()) return "";
  const auto spread = [&](const char* key) {
    const auto millis = [&](const char* part) { return 1e3 * timing[key][part].get<double>(); };
    return fmt::format("{:.2f} ms (99% within {:.2f}, all within {:.2f})", millis("median_s"),
                       millis("p99_s"), millis("max_s"));
  };
  return fmt::format(
      "{} of {} deadlines missed, {} real-time priority.\nJitter {}; from reading to command {}.\n",
      timing["missed_deadlines"].get<std::int64_t>(), timing["commands"].get<std::int64_t>(),
      timing["real_time_priority"] == true ? "with" : "without", spread("jitter"),
      spread("latency"));
}

std::function<void()> until_interrupted(std::function<void()> work) {
  return [work = std::move(work)] {
    try {
      work();
    } catch (const Stopped&) {
      exit_if_interrupted();
    }
  };
}

}  // namespace poise::cli

#include "drive/drive.hpp"

#include <fmt/core.h>

#include <cmath>
#include <memory>
#include <optional>

#include "cli/commands.hpp"
#include "cli/interrupt.hpp"
#include "cli/output_path.hpp"
#include "cli/power.hpp"
#include "cli/rig_session.hpp"

namespace poise::cli {
namespace {

struct DriveFlags {
  std::string policy;
  std::string rig;
  bool lqr = false;
  bool shake = false;
  double seconds = HUGE_VAL;
  std::string log;
  bool json = false;
};

void print_drive(const Json& summary) {
  fmt::print("Balanced for {:.2f} s.\n", summary["balanced_s"].get<double>());
  if (summary["steps"] > 0) {
    fmt::print("Root mean squares: angle {:.4f} rad, position {:.4f} m, command {:.2f}.\n",
               summary["angle_rms_rad"].get<double>(), summary["position_rms_m"].get<double>(),
               summary["command_rms"].get<double>());
  }
  fmt::print("{}", timing_text(summary["timing"]));
}

void drive_rig(const DriveFlags& flags) {
  if (flags.policy.empty() && !flags.lqr) throw InputError("name a POLICY, or give --lqr");
  const auto file = drive::RigFile::read(flags.rig);
  RigSettings model = drive::model_config(file).rig;
  const drive::Controller controller =
      flags.lqr ? drive::lqr_controller(model, flags.shake)
                : drive::policy_controller(PolicyFile(flags.policy), model);
  model.velocity_smoothing = controller.velocity_smoothing;
  if (!flags.log.empty()) prepare_output("--log", flags.log, ".csv");

  RigSession session(file, model);
  std::optional<drive::LogWriter> log;
  if (!flags.log.empty()) log.emplace(flags.log);
  Json summary = drive::balance_once(session.rig, controller, operator_at_terminal(), flags.seconds,
                                     log ? &*log : nullptr);
  // A drive that never began must not replace an earlier log.
  if (log && summary["steps"] > 0) log->commit();
  if (flags.lqr) summary["lqr_gains"] = drive::lqr_gains(model);
  flags.json ? fmt::print("{}", json_text(summary)) : print_drive(summary);

  exit_if_interrupted();
  if (summary["outcome"] != "held") {
    throw drive::Fault("stopped the motor, since " + summary["cause"].get<std::string>());
  }
}

}  // namespace

void add_drive_command(CLI::App& app) {
  const auto flags = std::make_shared<DriveFlags>();
  CLI::App& command = *app.add_subcommand("drive", "Balance a real pendulum");
  CLI::Option* policy =
      command.add_option("POLICY", flags->policy, "A run folder or a policy file");
  add_rig_option(command, flags->rig);
  CLI::Option* lqr =
      command.add_flag("--lqr", flags->lqr, "Use a linear controller made from the rig's model")
          ->excludes(policy);
  command.add_flag("--shake", flags->shake, "Move the cart about, for `poise rig identify`")
      ->needs(lqr);
  command.add_option("--seconds", flags->seconds, "Stop after this long; by default at Ctrl-C")
      ->check(number_between(0.001, 1e9))
      ->type_name("SECONDS");
  command.add_option("--log", flags->log, "Write every reading and command")->type_name("FILE.csv");
  command.add_flag("--json", flags->json, "Print one JSON object");
  command.callback(until_interrupted([flags] { drive_rig(*flags); }));
}

}  // namespace poise::cli

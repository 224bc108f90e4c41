#include <fmt/format.h>

#include <cmath>
#include <memory>
#include <optional>

#include "cli/commands.hpp"
#include "cli/config_flags.hpp"
#include "cli/interrupt.hpp"
#include "cli/output_path.hpp"
#include "cli/power.hpp"
#include "cli/rig_session.hpp"
#include "drive/calibrate.hpp"
#include "drive/drive.hpp"
#include "drive/fitted_model.hpp"
#include "drive/virtual/server.hpp"
#include "train/resolve.hpp"

namespace poise::cli {
namespace {

/// It would otherwise be easy to replace a real rig's model or calibration.
void prepare_new_toml(std::string_view flag, const std::string& path) {
  prepare_output(flag, path, ".toml");
  if (std::filesystem::exists(path)) throw InputError("{} exists; name another file", path);
}

struct CalibrateFlags {
  std::string rig;
  float lean_deg = 20;
  bool json = false;
};

void calibrate_rig(const CalibrateFlags& flags) {
  const auto file = drive::RigFile::read(flags.rig);
  const RigSettings model = drive::model_config(file).rig;
  drive::Loop loop(file, model.period_s, catch_interrupts());
  const auto [found, strongest_n] =
      drive::calibrate(loop, file, model, operator_at_terminal(), flags.lean_deg * math::kPi / 180);
  const std::string path = file.calibration_path();
  write_file(path, found.text());
  if (strongest_n < model.force_n.middle()) {
    fmt::print(stderr, "The motor is weaker than the model: set rig.force_n = {:.3g} in {}.\n",
               strongest_n, file.model.string());
  }
  if (!flags.json) {
    fmt::print("{}The motor can push with {:.3g} N. Saved in {}\n", found.text(), strongest_n,
               path);
    return;
  }
  const auto part = [](auto entry) { return Json{{"zero", entry.zero}, {"scale", entry.scale}}; };
  fmt::print("{}", json_text({{"angle", part(found.angle)},
                              {"position", part(found.position)},
                              {"motor", part(found.motor)},
                              {"strongest_force_n", strongest_n},
                              {"file", path}}));
}

void add_rig_calibrate(CLI::App& rig) {
  const auto flags = std::make_shared<CalibrateFlags>();
  CLI::App& command = *rig.add_subcommand(
      "calibrate", "Find the zero, scale and polarity of each sensor and of the motor");
  add_rig_option(command, flags->rig);
  command.add_option("--lean", flags->lean_deg, "How far you will be asked to lean the pole (20)")
      ->check(number_between(5, 90))
      ->type_name("DEGREES");
  command.add_flag("--json", flags->json, "Print one JSON object");
  command.callback(until_interrupted([flags] { calibrate_rig(*flags); }));
}

struct IdentifyFlags {
  std::vector<std::string> logs;
  std::string rig;
  std::string check;
  std::optional<float> total_mass_kg;
  std::string out;
  bool json = false;
};

/// A controller answers a wrong zero by keeping the cart to one side.
void advise_on_zero(const drive::RigFile& file, float angle_offset_rad) {
  constexpr float kHarmlessRad = 0.003F;
  if (std::abs(angle_offset_rad) < kHarmlessRad || !exists(file.calibration_path())) return;
  const drive::SensorCalibration angle = drive::Calibration::read(file).angle;
  fmt::print(stderr, "The angle's zero is off: set angle.zero = {:.1f} in {}.\n",
             angle.zero + angle_offset_rad / angle.scale, file.calibration_path().string());
}

void identify_rig(const IdentifyFlags& flags) {
  const auto file = drive::RigFile::read(flags.rig);
  const RigSettings guess = drive::model_config(file).rig;
  if (!flags.out.empty()) prepare_new_toml("--out", flags.out);
  std::vector<drive::Stretch> log;
  for (const std::string& path : flags.logs) {
    std::ranges::move(drive::read_log(path, guess.period_s), std::back_inserter(log));
  }
  const std::vector<drive::Stretch> held_out =
      flags.check.empty() ? drive::hold_out(log) : drive::read_log(flags.check, guess.period_s);
  const drive::Identification found = drive::identify(log, guess, flags.total_mass_kg);
  const drive::FitReport report = {found, drive::predict(held_out, guess, 0),
                                   drive::predict(held_out, found.fitted, found.angle_offset_rad)};
  advise_on_zero(file, found.angle_offset_rad);
  if (!flags.out.empty()) write_file(flags.out, fitted_model_text(file, found.fitted));
  fmt::print("{}", flags.json ? json_text(report.json()) : report.text());
}

void add_rig_identify(CLI::App& rig) {
  const auto flags = std::make_shared<IdentifyFlags>();
  CLI::App& command = *rig.add_subcommand("identify", "Fit the simulator to logged drives");
  command.add_option("LOG", flags->logs, "From `poise drive --log`")->required();
  add_rig_option(command, flags->rig);
  command.add_option("--out", flags->out, "Write the fitted model")->type_name("FILE.toml");
  command.add_option("--check", flags->check, "Predict this log; by default LOG's last quarter")
      ->type_name("LOG");
  command
      .add_option_function<float>(
          "--total-mass", [flags = flags.get()](float mass) { flags->total_mass_kg = mass; },
          "Trust this mass of cart and pole, not the model's force")
      ->check(number_between(1e-3, 1e4))
      ->type_name("KG");
  command.add_flag("--json", flags->json, "Print one JSON object");
  command.callback([flags] { identify_rig(*flags); });
}

struct VirtualFlags {
  ConfigFlags config;
  drive::ServerOptions server;
  std::string fault = "none";
  std::string calibration;
};

void serve_virtual_rig(const VirtualFlags& flags) {
  const Config config = resolve(flags.config.assignments());
  if (config.env != EnvId::kRig) throw InputError("a virtual rig cannot be {}", config.env_name());
  drive::ServerOptions options = flags.server;
  options.mishap = static_cast<drive::Mishap>(find_name("fault", flags.fault, drive::kMishapNames));
  if (!options.trace.empty()) prepare_output("--trace", options.trace, ".csv");
  drive::Apparatus apparatus(config.rig, config.seed, options.incremental);
  if (!flags.calibration.empty()) {
    prepare_new_toml("--calibration", flags.calibration);
    write_file(flags.calibration, apparatus.calibration().text());
  }
  drive::serve(apparatus, options, catch_interrupts(), [&] {
    fmt::print(stderr, "A virtual rig is on {}; end it with Ctrl-C.\n", options.port.string());
  });
  const Json truth = apparatus.truth();
  if (flags.config.json) return fmt::print("{}", json_text(truth));
  for (const auto& [name, value] : truth.items()) {
    fmt::print("{} was {:.4g}\n", name, value.get<double>());
  }
}

void add_rig_virtual(CLI::App& rig) {
  const auto flags = std::make_shared<VirtualFlags>();
  drive::ServerOptions& server = flags->server;
  CLI::App& command =
      *rig.add_subcommand("virtual", "Serve the simulator as a rig on a serial port");
  command.add_option("--port", server.port, "Where to put the port")->type_name("PATH")->required();
  flags->config.add_for_training_to(command);
  for (const char* unused : {"ENV", "--algo", "--threads", "--backend"}) {
    command.remove_option(command.get_option(unused));
  }
  command.add_flag("--stepped", server.stepped, "Let time pass as fast as the host can follow");
  command.add_flag("--encoders", server.incremental, "Have sensors that need homing");
  command.add_option("--calibration", flags->calibration, "Write the exact calibration")
      ->type_name("FILE.toml");
  command.add_option("--trace", server.trace, "Write every change of the motor's duty")
      ->type_name("FILE.csv");
  command.add_option("--fault", flags->fault, fmt::to_string(fmt::join(drive::kMishapNames, ", ")));
  command.add_option("--fault-after", server.mishap_s, "From when the hand lets go (1)")
      ->check(number_between(0, 1e6))
      ->type_name("SECONDS");
  command.callback([flags] { serve_virtual_rig(*flags); });
}

}  // namespace

void add_rig_command(CLI::App& app) {
  CLI::App& rig = *app.add_subcommand("rig", "Calibrate a real pendulum, model it and learn on it");
  rig.require_subcommand(1);
  add_rig_calibrate(rig);
  add_rig_identify(rig);
  add_rig_learn(rig);
  add_rig_virtual(rig);
}

}  // namespace poise::cli

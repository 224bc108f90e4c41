#include "deploy/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <climits>
#include <memory>

#include "cli/cells.hpp"
#include "cli/commands.hpp"
#include "cli/config_flags.hpp"
#include "cli/progress_bar.hpp"
#include "support/error.hpp"
#include "support/names.hpp"
#include "support/text_table.hpp"

namespace poise::cli {
namespace {

struct ExportFlags {
  ConfigFlags config;
  deploy::ExportRequest request;
};

/// "16,8", "[16, 8]", "16x8" or "16-8"; "linear" or "[]" for no hidden layer.
std::vector<int> hidden_widths(std::string text) {
  if (lower_case(text) == "linear") return {};
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (std::isdigit(static_cast<unsigned char>(text[i - 1])) != 0 &&
        (text[i] == 'x' || text[i] == '-'))
      text[i] = ',';
  }
  const Json widths = Json::parse(text.starts_with('[') ? text : '[' + text + ']', nullptr, false);
  const auto is_width = [](const Json& width) {
    return width.is_number_unsigned() && width <= INT_MAX;
  };
  if (!widths.is_array() || !std::all_of(widths.begin(), widths.end(), is_width)) {
    throw InputError("--distil takes the hidden layers' widths, such as 16,8, or 'linear'");
  }
  return widths;
}

void print_export(const Json& report) {
  const bool played = report["closed_loop"];
  TextTable table = {{"", "policy", "precision", "successes",
                      played ? "mean return" : "agreement %", "weight bytes"}};
  const auto add_row = [&](const char* label, const Json& row) {
    table.push_back(
        {label, row["shape"], row["precision"],
         row["successes"].is_null()
             ? "-"
             : fmt::format("{} of {}", number_cell(row["successes"]), number_cell(row["episodes"])),
         played ? number_cell(row["mean_return"], 1) : number_cell(row["agreement"], 1, 100),
         number_cell(row["weight_bytes"])});
  };
  add_row("original", report["original"]);
  for (const Json& row : report.value("tried", Json::array())) add_row("tried", row);
  add_row("export", report);
  fmt::print("{}", aligned_text(table, 3));
  if (!played)
    fmt::print("With no --env, it was compared with its original on random inputs only.\n");
  if (report["keeps_skill"] == false)
    fmt::print("It has lost its skill, and was written only by force.\n");
  if (report.contains("flash_bytes")) {
    fmt::print("Flash: {}{} bytes, {} of them constants. RAM: {} bytes.\n",
               report["flash_measured"] ? "" : "at most ", number_cell(report["flash_bytes"]),
               number_cell(report["constant_bytes"]), number_cell(report["ram_bytes"]));
  }
  fmt::print("Wrote {}\n", fmt::join(report["files"].get<std::vector<std::string>>(), ", "));
  if (report["original_does_task"] == false) {
    fmt::print(
        "The original does not do its task: it falls short of the task's default targets. Train a "
        "better one before you deploy it.\n");
  }
}

void export_policy(ExportFlags& flags) {
  ProgressBar bar;
  flags.request.world = flags.config.assignments();
  flags.request.supplied = flags.config.supplied();
  flags.request.threads = flags.config.threads;
  flags.request.progress = [&](double done, const Config& student) {
    bar.show(done, [&] { return "teaching a " + deploy::shape_text(student); });
  };
  const Json report = deploy::export_policy(flags.request);
  bar.erase();
  flags.config.json ? fmt::print("{}", json_text(report)) : print_export(report);
}

void add_compression_options(CLI::App& command, deploy::ExportRequest& request) {
  command
      .add_option_function<std::string>(
          "--precision",
          [&](const std::string& name) {
            request.precision =
                static_cast<Precision>(find_name("precision", name, kPrecisionNames));
          },
          "f32, int16, int8 or binary; by default the policy's own")
      ->type_name("NAME");
  CLI::Option* prune = command
                           .add_option_function<double>(
                               "--prune",
                               [&](double share) {
                                 if (!(share >= 0 && share < 1))
                                   throw InputError("--prune must be a share, from 0 to below 1");
                                 request.recipe.prune = share;
                               },
                               "Remove this share of each hidden layer's units")
                           ->type_name("SHARE");
  command
      .add_option_function<std::string>(
          "--distil,--distill",
          [&](const std::string& text) { request.recipe.distil = hidden_widths(text); },
          "Teach a new network with these hidden layers, such as 16,8 or linear")
      ->type_name("WIDTHS")
      ->excludes(prune);
  command
      .add_option_function<std::int64_t>(
          "--flash", [&](std::int64_t bytes) { request.flash_bytes = bytes; },
          "Pick the best policy that fits in this much, such as 1KB")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->check(CLI::Range(1.0, 1e12).description(""))
      ->type_name("BYTES");
  command.add_flag_callback(
      "--no-fine-tune", [&] { request.recipe.fine_tune = false; },
      "Do not train on after pruning or rounding");
}

}  // namespace

void add_export_command(CLI::App& app) {
  const auto flags = std::make_shared<ExportFlags>();
  deploy::ExportRequest& request = flags->request;
  CLI::App& command = *app.add_subcommand("export", "Compress a policy, and write it as C or ONNX");
  command.add_option("POLICY", request.policy, "A run folder or a policy file")->required();
  command
      .add_option_function<std::string>(
          "--format",
          [&](const std::string& name) {
            request.format =
                static_cast<deploy::Format>(find_name("format", name, deploy::kFormatNames));
          },
          "c (the default) or onnx")
      ->type_name("NAME");
  command.add_option("--out", request.out, "The folder to write in")->type_name("DIR")->required();
  command.add_option("--name", request.name, "Of the files and functions (policy)")
      ->type_name("NAME");
  add_compression_options(command, request);
  command
      .add_option("--cc", request.compiler, "Measure the flash with this compiler and its flags")
      ->type_name("COMMAND");
  command
      .add_option_function<int>(
          "--fallback", [&](int action) { request.fallback = action; },
          "The action for a NaN or infinite reading; by default the gentlest")
      ->type_name("ACTION");
  command.add_flag("--force", request.force, "Write it even if it has lost its skill");
  command.add_option("--episodes", request.episodes, "How many score each policy (300)")
      ->check(CLI::Range(1, 1'000'000'000).description(""))
      ->type_name("N");
  flags->config.add_basics_to(command);
  flags->config.add_plugin_to(command);
  command.callback([flags] { export_policy(*flags); });
}

}  // namespace poise::cli

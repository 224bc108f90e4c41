#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/page_files.hpp"
#include "kernels/team.hpp"
#include "report/training_pages.hpp"

namespace poise::cli {
namespace {

struct ReportFlags {
  std::vector<std::string> runs;
  PageFiles files;
  bool json = false;
};

void write_report(const ReportFlags& flags) {
  flags.files.prepare();
  const auto [page, reported, left_out] = report::report_on(flags.runs, available_cores());
  const std::vector<std::string> tables = flags.files.write(page);
  for (const std::string& warning : page.warnings()) fmt::print(stderr, "poise: {}\n", warning);
  if (flags.json) {
    fmt::print("{}", json_text({{"report", flags.files.html},
                                {"tables", tables},
                                {"reported", reported},
                                {"left_out", left_out},
                                {"warnings", page.warnings()}}));
    return;
  }
  fmt::print("Wrote {}{}.\n", flags.files.html,
             tables.empty() ? "" : ", and its tables in " + flags.files.tables);
}

}  // namespace

void add_report_command(CLI::App& app) {
  const auto flags = std::make_shared<ReportFlags>();
  CLI::App& command = *app.add_subcommand("report", "Chart a run, or compare runs and sweeps");
  command
      .add_option("RUN", flags->runs,
                  "Runs, sweeps, files from `measure --out`, or folders that hold them")
      ->required();
  flags->files.add_to(command, "--out")->required();
  command.add_flag("--json", flags->json, "Print one JSON object");
  command.callback([flags] { write_report(*flags); });
}

}  // namespace poise::cli

#pragma once

#include <CLI/CLI.hpp>

#include <string>
#include <vector>

#include "cli/output_path.hpp"
#include "report/page.hpp"
#include "support/files.hpp"

namespace poise::cli {

/// Where a report goes, for the commands that make one.
struct PageFiles {
  /// Returns the option for the page, which `flag` names.
  CLI::Option* add_to(CLI::App& command, const std::string& flag) {
    flag_ = flag;
    CLI::Option* const page =
        command.add_option(flag, html, "The report: one page that needs no network");
    command.add_option("--tables", tables, "Also write its tables here, as CSV and Markdown")
        ->type_name("DIR")
        ->needs(page);
    return page->type_name("FILE.html");
  }

  /// Refuses a bad name before any work is done.
  void prepare() const { prepare_output(flag_, html, ".html"); }

  /// Returns the paths of the tables.
  std::vector<std::string> write(const report::Page& page) const {
    FileSet files;
    files.add(html).write(page.html());
    auto paths = tables.empty() ? std::vector<std::string>() : page.write_tables(tables, files);
    files.commit();
    return paths;
  }

  std::string html;
  std::string tables;

 private:
  std::string flag_;
};

}  // namespace poise::cli

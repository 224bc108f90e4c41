#include "report/training_pages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "support/error.hpp"
#include "support/parallel.hpp"

namespace poise::report {
namespace {

/// Only a lone run's episodes are drawn, so keeping those of many would just take memory.
constexpr std::int64_t kRunsKeptWhole = 16;

bool is_or_was_record(const std::filesystem::path& path) {
  return holds_record(path) || std::filesystem::exists(path / "episodes.csv");
}

/// Itself, unless it only holds runs, sweeps and measured commands.
std::vector<std::filesystem::path> folders_in(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> inside;
  try {
    // The cost.json of a run that lost its config.toml is no command.
    if (!std::filesystem::is_directory(path) || is_or_was_record(path)) return {path};
    for (const std::filesystem::path& entry : std::filesystem::directory_iterator(path)) {
      if (is_or_was_record(entry)) inside.push_back(entry);
    }
  } catch (const std::filesystem::filesystem_error&) {
    // Reading it will say why.
    return {path};
  }
  // So that seed2 comes before seed10.
  std::ranges::sort(inside, [](const auto& first, const auto& second) {
    return strverscmp(first.c_str(), second.c_str()) < 0;
  });
  return inside.empty() ? std::vector{path} : inside;
}

std::vector<std::filesystem::path> distinct_folders(std::span<const std::string> paths) {
  std::vector<std::filesystem::path> folders;
  std::set<std::filesystem::path> seen;
  for (const std::string& path : paths) {
    for (const std::filesystem::path& folder : folders_in(path)) {
      std::error_code unreachable;
      const auto real = std::filesystem::canonical(folder, unreachable);
      if (unreachable || seen.insert(real).second) folders.push_back(folder);
    }
  }
  return folders;
}

}  // namespace

TrainingReport report_on(std::span<const std::string> paths, int threads) {
  const std::vector<std::filesystem::path> folders = distinct_folders(paths);
  std::vector<Record> records(folders.size());
  std::vector<std::string> failures(folders.size());
  share_out(std::ssize(folders), threads, [&](WorkQueue& queue) {
    while (const auto i = queue.next()) {
      try {
        records[*i] = read_record(folders[*i]);
        if (*i >= kRunsKeptWhole) records[*i].training.reset();
      } catch (const std::runtime_error& error) {
        failures[*i] = error.what();
      }
    }
  });
  std::erase_if(records, [](const Record& record) { return record.groups.empty(); });
  if (records.empty()) throw InputError("{}", fmt::join(failures, "; "));
  // Commands have no learning curves, and a run should have one colour in every chart.
  std::stable_partition(records.begin(), records.end(),
                        [](const Record& record) { return !record.groups[0].is_command(); });

  const bool lone_run = records.size() == 1 && records[0].training;
  TrainingReport report{lone_run ? run_page(records[0]) : comparison_page(records), {}, {}};
  for (std::size_t i = 0; i < folders.size(); ++i) {
    if (failures[i].empty()) continue;
    report.left_out.push_back(folders[i]);
    report.page.warn(fmt::format("{} is left out: {}", folders[i].string(), failures[i]));
  }
  for (const Record& record : records) {
    report.reported.push_back(record.name);
    for (const std::string& warning : record.warnings) report.page.warn(warning);
  }
  return report;
}

}  // namespace poise::report

#include "experiment/sweep_results.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "experiment/statistics.hpp"
#include "support/csv_cell.hpp"
#include "support/error.hpp"
#include "support/json_count.hpp"
#include "train/machine.hpp"

namespace poise {
namespace {

/// Calls visit(line) for each line that has its ending, and returns their total length.
std::uint64_t for_whole_lines(const std::filesystem::path& path,
                              const std::function<void(const std::string&)>& visit) {
  std::ifstream file(path);
  if (!file) throw_file_error("read", path);
  std::uint64_t bytes = 0;
  for (std::string line; std::getline(file, line) && !file.eof(); bytes += line.size() + 1) {
    visit(line);
  }
  return bytes;
}

/// A record's columns in results.csv. Time is left out, so that the file is the same on every run.
constexpr std::array kResultColumns = {
    "seed",    "status",   "steps_to_solve",  "steps",          "validation_steps",
    "updates", "episodes", "training_return", "eval_successes", "eval_mean_return"};

struct PointResults {
  std::int64_t runs = 0;
  std::int64_t judged = 0;
  std::int64_t solved = 0;
  std::int64_t diverged = 0;
  std::int64_t eval_successes = 0;
  std::vector<double> steps_to_solve;
  std::vector<double> eval_returns;
  std::vector<double> seconds;

  void add(const Json& record, std::int64_t eval_episodes) {
    const auto number_or = [&](const char* key, double missing) {
      return record.at(key).is_null() ? missing : record.at(key).get<double>();
    };
    ++runs;
    judged += record.at("solved").is_null() ? 0 : 1;
    solved += record.at("solved") == true ? 1 : 0;
    diverged += record.at("status") == "diverged" ? 1 : 0;
    if (const Json& successes = record.at("eval_successes"); !successes.is_null()) {
      eval_successes += count_in(successes, eval_episodes);
    }
    // Runs that failed still count, as the slowest and the worst.
    steps_to_solve.push_back(number_or("steps_to_solve", HUGE_VAL));
    eval_returns.push_back(number_or("eval_mean_return", -HUGE_VAL));
    seconds.push_back(record.at("seconds"));
  }
};

Json finite_or_null(double value) { return std::isfinite(value) ? Json(value) : Json(nullptr); }

Json estimate_json(const char* name, const Estimate& estimate) {
  return {{name, finite_or_null(estimate.value)},
          {"low", finite_or_null(estimate.low)},
          {"high", finite_or_null(estimate.high)}};
}

Json point_json(const SweepPlan& plan, const SweepPlan::Point& point, const PointResults& results) {
  Json settings = Json::object();
  for (std::size_t i = 0; i < plan.keys.size(); ++i) settings[plan.keys[i]] = point.values[i];
  return {{"settings", settings},
          {"runs", results.runs},
          {"solved", results.judged > 0 ? Json(results.solved) : Json(nullptr)},
          {"diverged", results.diverged},
          {"solved_share", estimate_json("value", share_of(results.solved, results.judged))},
          {"steps_to_solve", estimate_json("median", median_of(results.steps_to_solve))},
          {"eval_return", estimate_json("median", median_of(results.eval_returns))},
          {"eval_success_share",
           finite_or_null(share_of(results.eval_successes, point.config.counts_successes()
                                                               ? results.runs * plan.eval_episodes
                                                               : 0)
                              .value)},
          {"run_seconds", estimate_json("median", median_of(results.seconds))}};
}

}  // namespace

Journal::Journal(const std::filesystem::path& folder, const std::string& name)
    : log_(folder / (name + ".jsonl")) {
  log_.cut_to(for_whole_lines(folder / (name + ".jsonl"), [](const std::string&) {}));
}

void Journal::add(const Json& record) {
  const std::string line = record.dump() + '\n';
  const std::lock_guard lock(mutex_);
  log_.append(line);
  log_.flush();
  if (since_sync_.seconds() > 1) {
    log_.sync();
    since_sync_ = {};
  }
}

void read_journals(const std::filesystem::path& folder, const SweepPlan& plan,
                   const std::function<void(std::int64_t, const Json&)>& visit) {
  std::vector<bool> seen(plan.members());
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() != ".jsonl") continue;
    std::int64_t line_number = 0;
    for_whole_lines(entry, [&](const std::string& line) {
      ++line_number;
      try {
        const Json record = parse_json(line);
        const std::int64_t member = count_in(record.at("member"), plan.members() - 1);
        if (!seen[member]) visit(member, record);
        seen[member] = true;
      } catch (const Json::exception&) {
        throw InputError("{}, line {} is damaged; delete the line to do that run again",
                         entry.path().string(), line_number);
      }
    });
  }
}

std::vector<bool> finished_members(const std::filesystem::path& folder, const SweepPlan& plan) {
  std::vector<bool> finished(plan.members());
  read_journals(folder, plan, [&](std::int64_t member, const Json&) { finished[member] = true; });
  return finished;
}

SweepPlan merge_sweeps(const std::vector<std::filesystem::path>& sources,
                       const std::filesystem::path& folder) {
  SweepPlan plan = SweepPlan::read(sources.front());
  for (const std::filesystem::path& source : sources) {
    if (SweepPlan::read(source).json() != plan.json()) {
      throw InputError("{} and {} are sweeps with different settings", sources.front().string(),
                       source.string());
    }
  }
  plan.settle_in(folder);
  std::vector<bool> finished = finished_members(folder, plan);
  Journal journal(folder, "merged");
  for (const std::filesystem::path& source : sources) {
    read_journals(source, plan, [&](std::int64_t member, const Json& record) {
      if (!finished[member]) journal.add(record);
      finished[member] = true;
    });
  }
  journal.sync();
  return plan;
}

Json summarise_sweep(const std::filesystem::path& folder, const SweepPlan& plan) {
  std::vector<PointResults> results(plan.points.size());
  std::vector<std::pair<std::int64_t, std::string>> rows;
  std::int64_t steps = 0;
  std::int64_t episodes = 0;
  read_journals(folder, plan, [&](std::int64_t member, const Json& record) {
    results[member / plan.seeds].add(record, plan.eval_episodes);
    steps += count_in(record.at("steps"), INT64_MAX - steps);
    episodes += count_in(record.at("episodes"), INT64_MAX - episodes);
    std::string row = std::to_string(member);
    for (const std::string& value : plan.points[member / plan.seeds].values) {
      // Values are ours, not users' text: numbers, names from a list, or lists of numbers.
      row += ',' + (value.starts_with('[') ? csv_cell(value) : value);
    }
    for (const char* column : kResultColumns) {
      const Json& cell = record.at(column);
      row += ',' + (cell.is_null()     ? ""
                    : cell.is_string() ? csv_cell(cell.get<std::string>())
                                       : cell.dump());
    }
    rows.emplace_back(member, row + '\n');
  });
  std::ranges::sort(rows);

  AtomicFile table(folder / "results.csv");
  table.write("member");
  for (const std::string& key : plan.keys) table.write(',' + csv_cell(key));
  for (const char* column : kResultColumns) table.write(std::string(",") + column);
  table.write("\n");
  for (const auto& row : rows) table.write(row.second);
  table.commit();

  Json points = Json::array();
  for (std::size_t i = 0; i < results.size(); ++i) {
    points.push_back(point_json(plan, plan.points[i], results[i]));
  }
  Json summary = {{"format", 1},         {"complete", std::ssize(rows) == plan.members()},
                  {"runs", rows.size()}, {"planned_runs", plan.members()},
                  {"steps", steps},      {"episodes", episodes},
                  {"points", points},    {"machine", describe_machine()}};
  write_file(folder / "summary.json", json_text(summary));
  return summary;
}

}  // namespace poise

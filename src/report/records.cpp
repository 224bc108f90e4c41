#include "report/records.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "experiment/sweep_results.hpp"
#include "measure/cost_files.hpp"
#include "measure/summary.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "tabular/table_reader.hpp"
#include "train/curve.hpp"
#include "train/run.hpp"
#include "train/settings.hpp"

namespace poise::report {
namespace {

namespace fs = std::filesystem;

constexpr int kKnownSummaryFormat = 1;

bool holds_sweep(const fs::path& folder) { return fs::exists(folder / "plan.json"); }

Json read_object(const fs::path& path, const std::string& version_key, int known_version) {
  Json json = measure::read_json(path);
  const auto version = number_in(json, version_key);
  if (!version) throw InputError("{} is damaged", path.string());
  if (*version > known_version) throw InputError("{} is from a later Poise", path.string());
  return json;
}

Json settings_json(const Assignments& assignments) {
  Json settings = Json::object();
  for (const Assignment& assignment : assignments) settings[assignment.key] = assignment.value;
  // Runs on two users' environments must not be compared as if on one.
  if (settings.contains("external.name")) settings["env"] = Json(settings["external.name"]);
  return settings;
}

/// `result` is a run's summary or a sweep's record.
Member member_of(const Json& result, const std::string& return_path) {
  const Json solved = field(result, "/solved");
  return {solved.is_boolean() ? std::optional<bool>(solved) : std::nullopt,
          number_in(result, "/steps_to_solve"), number_in(result, return_path),
          number_in(result, "/steps"), number_in(result, "/seconds")};
}

/// Takes the figures of the only member from the cost of all its work.
void take_cost(Group& group, const Json& cost) {
  Member& member = group.members[0];
  member.seconds = number_in(cost, "/seconds");
  member.margin_s = number_in(cost, "/time_spread_s/margin_95");
  if (field(cost, "/partial") == true) return;
  member.energy_j = number_in(cost, "/energy_j");
  member.rough = field(cost, "/sound") != true;
  if (member.energy_j) group.scope = plain_text(field(cost, "/scope"));
}

Json machine_of(const Json& summary) {
  Json machine = field(summary, "/machine");
  for (const char* key : {"kernels", "threads"}) {
    if (machine.is_object() && summary.contains(key)) machine[key] = summary[key];
  }
  return machine;
}

/// `curve` is a Curve's JSON. Each mean stands in the middle of its bin.
void add_curve(Group& group, const Json& curve) {
  const double bin_steps = curve.at("bin_steps");
  Line line;
  double middle = bin_steps / 2;
  for (const Json& mean : curve.at("mean_return")) {
    if (!mean.is_null()) {
      line.x.push_back(middle);
      line.y.push_back(mean);
    }
    middle += bin_steps;
  }
  if (!line.x.empty()) group.curves.push_back(std::move(line));
}

std::size_t column_named(const tabular::TableReader& table, std::string_view name) {
  const auto column = table.find({name});
  if (!column) throw InputError("{} has no column '{}'", table.lines().name(), name);
  return *column;
}

double required_number(const tabular::TableReader& table, std::size_t column) {
  const auto value = table.number(column);
  if (!value) table.fail("{} is empty", table.label(column));
  return *value;
}

/// Calls read_row() for each row. A last line with no ending may be one that a live or killed run
/// has half written, so it counts only if the summary says that it should be there.
template <class ReadRow>
std::int64_t for_logged_rows(tabular::TableReader& table, double expected,
                             const ReadRow& read_row) {
  std::int64_t rows = 0;
  for (; table.next(); ++rows) {
    if (table.lines().unterminated() && static_cast<double>(rows + 1) != expected) break;
    read_row();
  }
  return rows;
}

/// A round number of about a twentieth of the run.
std::size_t window_for(double episodes) {
  constexpr std::array kWindows = {5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10'000};
  return std::upper_bound(kWindows.begin() + 1, kWindows.end(), episodes / 20)[-1];
}

void read_episodes(Record& record, Training& training) {
  constexpr double kUsualRowBytes = 40;
  constexpr double kMaxStep = 1e18;
  const fs::path path = record.folder / "episodes.csv";
  tabular::TableReader table{tabular::LineReader(path)};
  const auto expected = number_in(record.summary, "/episodes");
  training.window =
      window_for(expected.value_or(static_cast<double>(fs::file_size(path)) / kUsualRowBytes));
  RollingMean rolling(training.window);
  RollingMean rolling_loss(training.window);
  Curve curve;
  std::int64_t rows = 0;
  // A table with no rows cannot be told from one with no header.
  if (!table.sample().empty()) {
    const std::size_t episode_column = column_named(table, "episode");
    const std::size_t step_column = column_named(table, "step");
    const std::size_t return_column = column_named(table, "return");
    const std::size_t epsilon_column = column_named(table, "epsilon");
    const std::size_t loss_column = column_named(table, "loss");
    rows = for_logged_rows(table, expected.value_or(0), [&] {
      const double episode = required_number(table, episode_column);
      const double step = required_number(table, step_column);
      if (step < 1 || step > kMaxStep) table.fail("{} is no step", step);
      // The last episode of a run that diverged has values that are not finite.
      const auto finite = [&](std::size_t column) {
        return table.cell(column).ends_with("inf") || table.cell(column).ends_with("nan")
                   ? std::nullopt
                   : table.number(column);
      };
      if (const auto total = finite(return_column)) {
        training.returns.add(episode, *total);
        training.mean_returns.add(episode, rolling.add(*total));
        curve.add(static_cast<std::int64_t>(step), *total);
      }
      training.epsilons.add(episode, required_number(table, epsilon_column));
      // It is 0 until learning starts.
      if (const auto loss = finite(loss_column); loss > 0) {
        training.losses.add(episode, *loss);
        training.mean_losses.add(episode, rolling_loss.add(*loss));
      }
    });
  }
  if (static_cast<double>(rows) < expected) {
    record.warnings.push_back(
        fmt::format("{} has only {} of the run's {} episodes", path.string(), rows, *expected));
  }
  add_curve(record.groups[0], curve.json());
}

void read_validations(const fs::path& path, Training& training) {
  tabular::TableReader table{tabular::LineReader(path)};
  if (table.sample().empty()) return;
  const std::size_t step_column = column_named(table, "step");
  const std::size_t episodes_column = column_named(table, "episodes");
  const std::size_t successes_column = column_named(table, "successes");
  const std::size_t return_column = column_named(table, "mean return");
  const std::size_t last_column = column_named(table, "passed");
  // A row with its last cell, of one digit, is whole.
  while (table.next() && !(table.lines().unterminated() && table.cell(last_column).empty())) {
    const double step = required_number(table, step_column);
    training.validation_returns.add(step, required_number(table, return_column));
    training.validation_successes.add(step, 100 * required_number(table, successes_column) /
                                                required_number(table, episodes_column));
  }
}

/// Damage to a lesser file costs only what that file would have shown.
template <class Read>
void read_or_warn(Record& record, const Read& read) {
  try {
    read();
  } catch (const InputError& error) {
    record.warnings.emplace_back(error.what());
  }
}

void read_run(Record& record) {
  record.groups = {{.source = record.name,
                    .settings = settings_json(assignments_in_file(record.folder / "config.toml")),
                    .machine = machine_of(record.summary),
                    .members = {member_of(record.summary, "/best_validation/mean_return")}}};
  // A resumed run's cost is that of its last part alone.
  if (const auto steps = number_in(record.summary, "/cost/work/steps");
      steps && steps == number_in(record.summary, "/steps")) {
    take_cost(record.groups[0], record.summary["cost"]);
  }
  if (!field(record.groups[0].settings, "/env").is_string()) {
    throw InputError("{} names no environment", (record.folder / "config.toml").string());
  }
  if (record.summary.is_null()) {
    record.warnings.push_back(record.name +
                              " has no summary.json: it is still running, or was killed");
  }
  Training& training = record.training.emplace();
  read_episodes(record, training);
  read_or_warn(record, [&] { read_validations(record.folder / "validations.csv", training); });
}

void read_sweep(Record& record) {
  constexpr std::int64_t kMaxCurves = 100'000;
  const SweepPlan plan = SweepPlan::read(record.folder);
  for (const SweepPlan::Point& point : plan.points) {
    std::string values;
    for (std::size_t i = 0; i < plan.keys.size(); ++i) {
      values += fmt::format("{}{}={}", i > 0 ? ", " : "", plan.keys[i], point.values[i]);
    }
    const std::string text = config_text(point.config, ConfigText::kBare);
    record.groups.push_back({record.name, values, settings_json(assignments_in_toml(text, "plan")),
                             machine_of(record.summary)});
  }
  std::int64_t finished = 0;
  read_journals(record.folder, plan, [&](std::int64_t member, const Json& result) {
    Group& group = record.groups[member / plan.seeds];
    group.members.push_back(member_of(result, "/eval_mean_return"));
    // By seed, not by order of finishing, which would favour the quick.
    if (member % plan.seeds < kMaxCurves / std::ssize(plan.points)) {
      add_curve(group, result.at("curve"));
    }
    ++finished;
  });
  std::erase_if(record.groups, [](const Group& group) { return group.members.empty(); });
  if (finished == 0) throw InputError("{} is a sweep with no finished run", record.name);
  if (finished < plan.members()) {
    record.warnings.push_back(
        fmt::format("{} has finished {} of its {} runs", record.name, finished, plan.members()));
  }
}

void read_sittings(Record& record) {
  const auto add = [&](Json cost) {
    record.sittings.push_back(
        {record.name, record.folder, machine_of(record.summary), std::move(cost)});
  };
  for (const fs::path& path : fs::directory_iterator(record.folder)) {
    if (!path.stem().string().starts_with("cost") || path.extension() != ".json") continue;
    read_or_warn(record, [&] { add(read_object(path, "/version", measure::kCostVersion)); });
  }
  std::ranges::stable_sort(record.sittings, {}, [](const Sitting& sitting) {
    return number_in(sitting.cost, "/started_unix_s");
  });
  if (Json cost = field(record.summary, "/cost"); cost.is_object()) add(std::move(cost));
  for (std::size_t i = 0; record.sittings.size() > 1 && i < record.sittings.size(); ++i) {
    record.sittings[i].name += fmt::format(" (part {} of {})", i + 1, record.sittings.size());
  }
}

bool is_cost_file(const fs::path& path) {
  constexpr std::uintmax_t kMaxBytes = 4 << 20;
  if (!fs::is_regular_file(path) || fs::file_size(path) > kMaxBytes ||
      access(path.c_str(), R_OK) != 0)
    return false;
  // Other programs' files are not worth parsing.
  const std::string text = read_file(path, kMaxBytes);
  if (text.find("sensor_period_s") == text.npos) return false;
  const Json json = parse_json(text, false);
  // A damaged one is named when it is read.
  return json.is_discarded() || json.contains("sensor_period_s");
}

Record read_command(const fs::path& path) {
  if (!is_cost_file(path)) {
    throw InputError(
        "{} is a file, but not one that `poise measure --out` saved; name the folder of a run or "
        "sweep",
        path.string());
  }
  const Json cost = read_object(path, "/version", measure::kCostVersion);
  Record record{.name = path, .folder = path.parent_path()};
  record.groups = {{.source = record.name,
                    .settings = Json::object(),
                    .members = {{.steps = number_in(cost, "/work/steps")}}}};
  take_cost(record.groups[0], cost);
  record.sittings = {{record.name, record.folder, Json(), cost}};
  if (const auto status = number_in(cost.value("own", cost), "/exit_status"); status > 0)
    record.warnings.push_back(
        fmt::format("the command of {} failed, with status {}", record.name, *status));
  return record;
}

}  // namespace

Json field(const Json& json, const std::string& path) {
  const Json::json_pointer pointer(path);
  return json.contains(pointer) ? json.at(pointer) : Json();
}

std::optional<double> number_in(const Json& json, const std::string& path) {
  const Json value = field(json, path);
  return value.is_number() ? std::optional<double>(value) : std::nullopt;
}

std::optional<double> repeats_in(const Json& cost) {
  const auto runs = number_in(cost, "/runs");
  return runs > 1 ? runs : std::nullopt;
}

bool holds_record(const fs::path& path) {
  if (fs::is_directory(path)) return Run::exists(path) || holds_sweep(path);
  return path.extension() == ".json" && is_cost_file(path);
}

Record read_record(const fs::path& path) {
  if (!fs::exists(path)) throw InputError("{} does not exist", path.string());
  if (!fs::is_directory(path)) return read_command(path);
  if (!holds_record(path)) {
    throw InputError("{} is no run or sweep: it has no config.toml or plan.json", path.string());
  }
  Record record;
  record.folder = path;
  record.name = path.has_filename() ? path : path.parent_path();
  if (const fs::path summary = path / "summary.json"; fs::exists(summary)) {
    record.summary = read_object(summary, "/format", kKnownSummaryFormat);
  }
  holds_sweep(path) ? read_sweep(record) : read_run(record);
  read_sittings(record);
  return record;
}

}  // namespace poise::report

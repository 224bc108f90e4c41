#include "experiment/sweep_plan.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/folders.hpp"
#include "support/json_count.hpp"
#include "train/environment.hpp"
#include "train/resolve.hpp"
#include "train/settings.hpp"

namespace poise {
namespace {

constexpr int kSweepFormat = 1;
constexpr const char* kPlanName = "plan.json";

/// One assignment for each value. Commas within brackets belong to the value.
Assignments axis_values(const std::string& axis) {
  const std::size_t values_start = axis.find('=') + 1;
  if (values_start == 0) throw InputError("expected KEY=VALUE,VALUE,..., not '{}'", axis);
  Assignments values;
  std::string flag = axis.substr(0, values_start);
  int depth = 0;
  for (const char letter : axis.substr(values_start) + ',') {
    depth += (letter == '[' ? 1 : 0) - (letter == ']' ? 1 : 0);
    if (letter == ',' && depth == 0) {
      values.push_back(assignment_in_flag(flag));
      flag.resize(values_start);
    } else {
      flag += letter;
    }
  }
  if (depth != 0) throw InputError("the brackets in '{}' do not match", axis);
  return values;
}

/// As it was asked for, since resolving uses some values up.
std::string value_text(const Assignment& choice) {
  Config config;
  const std::vector<Setting> settings = settings_of(config);
  assign(settings, {choice});
  std::string text = std::ranges::find(settings, choice.key, &Setting::key)->text();
  std::erase(text, '"');
  return text;
}

}  // namespace

void SweepPlan::set_grid(const Assignments& base, const std::vector<std::string>& axes) {
  std::vector<Assignments> choices = {{}};
  for (const std::string& axis : axes) {
    const Assignments values = axis_values(axis);
    const std::string& key = values.front().key;
    if (key == "seed") throw InputError("choose a sweep's seeds with --seed and --seeds");
    if (std::ranges::count(keys, key) > 0) throw InputError("the grid names {} twice", key);
    if (std::ssize(choices) * std::ssize(values) > kMaxPoints) {
      throw InputError("a grid has at most {} points", kMaxPoints);
    }
    keys.push_back(key);
    std::vector<Assignments> crossed;
    for (const Assignments& choice : choices) {
      for (const Assignment& value : values) crossed.push_back(choice + Assignments{value});
    }
    choices = std::move(crossed);
  }
  if (std::ssize(choices) * seeds > kMaxMembers) {
    throw InputError("a sweep has at most {} runs", kMaxMembers);
  }

  for (const Assignments& choice : choices) {
    Point& point = points.emplace_back(Point{{}, resolve(base + choice)});
    for (const Assignment& value : choice) point.values.push_back(value_text(value));
  }
  for (const std::string& key : keys) {
    if (std::ranges::none_of(points,
                             [&](const Point& p) { return setting_applies(p.config, key); })) {
      throw InputError("no run of this sweep uses {}", key);
    }
  }
}

void SweepPlan::supply(const std::optional<Supplied>& supplied) {
  for (const Point& point : points) {
    Config config = point.config;
    if (supplied) supplied->attach_to(config);
    if (config.env == EnvId::kExternal && !supplied) throw_missing_environment(config);
    external = config.external;
  }
}

Config SweepPlan::member_config(std::int64_t member) const {
  Config config = points[member / seeds].config;
  config.seed += member % seeds;
  if (external) config.external = external->another();
  if (!config.external) config.external = external;
  return config;
}

Json SweepPlan::json() const {
  Json listed = Json::array();
  for (const Point& point : points) {
    listed.push_back(
        {{"values", point.values}, {"config", config_text(point.config, ConfigText::kBare)}});
  }
  return {{"format", kSweepFormat}, {"seeds", seeds}, {"eval_episodes", eval_episodes},
          {"keep_runs", keep_runs}, {"keys", keys},   {"points", listed}};
}

SweepPlan SweepPlan::read(const std::filesystem::path& folder) {
  constexpr std::size_t kMaxBytes = 1 << 27;
  const std::string path = folder / kPlanName;
  try {
    const Json stored = parse_json(read_file(path, kMaxBytes));
    if (stored.at("format") != kSweepFormat) {
      throw InputError("{} is not in format {}; a later Poise may read it", path, kSweepFormat);
    }
    SweepPlan plan{stored.at("keys"),
                   {},
                   count_in(stored.at("seeds")),
                   count_in(stored.at("eval_episodes"), INT64_MAX / kMaxMembers),
                   stored.at("keep_runs")};
    for (const Json& point : stored.at("points")) {
      plan.points.push_back(
          {point.at("values"),
           resolve(assignments_in_toml(point.at("config").get<std::string>(), path))});
      if (plan.points.back().values.size() != plan.keys.size())
        throw InputError("{} is damaged", path);
    }
    if (plan.points.empty() || plan.seeds < 1 ||
        plan.seeds > kMaxMembers / std::ssize(plan.points)) {
      throw InputError("{} is damaged", path);
    }
    return plan;
  } catch (const Json::exception& error) {
    throw InputError("{} is damaged: {}", path, error.what());
  }
}

std::filesystem::path SweepPlan::make_default_folder() const {
  return make_numbered_folder(fmt::format("runs/sweep-{}", points[0].config.env_name()));
}

void SweepPlan::settle_in(const std::filesystem::path& folder) const {
  make_folder(folder);
  // In this order, since another shard may write the plan at any moment.
  const bool used = holds_work(folder);
  if (std::filesystem::exists(folder / kPlanName)) {
    if (read(folder).json() != json()) {
      throw InputError(
          "{} holds a sweep with other settings; name another folder, or go on with --resume",
          folder.string());
    }
  } else if (used) {
    throw InputError("{} is not empty; name another folder", folder.string());
  } else {
    write_file(folder / kPlanName, json_text(json()));
  }
}

}  // namespace poise

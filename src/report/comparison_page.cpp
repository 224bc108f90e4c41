#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "experiment/statistics.hpp"
#include "report/costs.hpp"
#include "report/training_pages.hpp"

namespace poise::report {
namespace {

/// As many as the palette tells apart.
constexpr std::size_t kMaxBands = 8;

struct Contender {
  Group group;
  std::string label;
  double median_steps = HUGE_VAL;
  double median_return = -HUGE_VAL;

  [[nodiscard]] Json setting(const std::string& key) const {
    return group.settings.value(key, Json());
  }
};

/// The settings that can change a result, besides the seed.
Json deciding(Json settings) {
  for (const char* key : {"seed", "backend", "train.checkpoint_s"}) settings.erase(key);
  return settings;
}

/// Runs join those with the same settings on the same kind of machine. A sweep's points stay apart.
std::vector<Contender> gather(std::span<const Record> records) {
  std::vector<Contender> all;
  std::map<std::string, std::size_t> places;
  for (const Record& record : records) {
    for (Group group : record.groups) {
      group.settings = deciding(group.settings);
      const std::string key = plain_text({group.settings, field(group.machine, "/processor")});
      const std::size_t place =
          group.point ? all.size() : places.try_emplace(key, all.size()).first->second;
      if (place == all.size()) {
        all.push_back({std::move(group), {}});
        continue;
      }
      Group& joined = all[place].group;
      std::ranges::move(group.members, std::back_inserter(joined.members));
      std::ranges::move(group.curves, std::back_inserter(joined.curves));
    }
  }
  return all;
}

/// The keys that have more than one value among those who have them.
std::vector<std::string> differing_keys(const std::vector<Contender>& all) {
  std::map<std::string, Json> first_values;
  std::set<std::string> differing;
  for (const Contender& contender : all) {
    for (const auto& [key, value] : contender.group.settings.items()) {
      if (first_values.try_emplace(key, value).first->second != value) differing.insert(key);
    }
  }
  return {differing.begin(), differing.end()};
}

void name_contenders(std::vector<Contender>& all, std::size_t sources) {
  for (Contender& contender : all) {
    const Group& group = contender.group;
    std::string& label = contender.label = group.source;
    if (!group.point && group.members.size() > 1) {
      label += fmt::format(" and {} more", group.members.size() - 1);
    } else if (group.point && !group.point->empty()) {
      label = sources == 1 ? *group.point : fmt::format("{}: {}", label, *group.point);
    }
  }
}

/// Members for whom it is unknown count as `missing`, or not at all if that is NaN.
Estimate median_over(const Group& group, std::optional<double> Member::*figure, double missing) {
  std::vector<double> values;
  for (const Member& member : group.members) {
    const double value = (member.*figure).value_or(missing);
    if (!std::isnan(value)) values.push_back(value);
  }
  return median_of(std::move(values));
}

Json if_finite(double value) { return std::isfinite(value) ? Json(value) : Json(); }

/// It also notes the medians by which contenders are ranked.
Table results_table(std::vector<Contender>& all) {
  Table table{
      "results",
      "Results",
      "Medians over seeds; the 95% interval needs six. Runs that failed count as the slowest "
      "and the worst. A sweep's policy return is from its evaluation, a run's from its best "
      "validation.",
      {"runs of", "environment", "learner", "seeds", "solved", "steps to solve", "95% from",
       "95% to", "policy return", "steps", "time (s)"}};
  for (Contender& contender : all) {
    const Group& group = contender.group;
    const Estimate steps = median_over(group, &Member::steps_to_solve, HUGE_VAL);
    contender.median_steps = steps.value;
    contender.median_return = median_over(group, &Member::policy_return, -HUGE_VAL).value;
    const auto count = [&](std::optional<bool> solved) {
      return std::ranges::count(group.members, solved, &Member::solved);
    };
    table.rows.push_back(
        {contender.label, contender.setting("env"), contender.setting("algo"), group.members.size(),
         count(std::nullopt) < std::ssize(group.members) ? Json(count(true)) : Json(),
         if_finite(steps.value), if_finite(steps.low), if_finite(steps.high),
         if_finite(contender.median_return),
         if_finite(median_over(group, &Member::steps, NAN).value),
         if_finite(median_over(group, &Member::seconds, NAN).value)});
  }
  table.drop_empty_columns();
  return table;
}

/// It spans `steps` as far as it is known.
Line solved_by_step(const Group& group, std::pair<double, double> steps) {
  std::vector<double> solved_at;
  double last_step = 0;
  for (const Member& member : group.members) {
    if (member.steps_to_solve) solved_at.push_back(*member.steps_to_solve);
    if (member.solved) last_step = std::max(last_step, member.steps.value_or(0));
  }
  if (last_step == 0) return {};
  std::ranges::sort(solved_at);
  Envelope shares;
  double share = 0;
  shares.add(std::min(steps.first, solved_at.empty() ? last_step : solved_at[0]), share);
  for (std::size_t i = 0; i < solved_at.size(); ++i) {
    share = 100.0 * static_cast<double>(i + 1) / static_cast<double>(group.members.size());
    shares.add(solved_at[i], share);
  }
  shares.add(share < 100 ? last_step : std::max(last_step, steps.second), share);
  return shares.line();
}

void add_curves(Page& page, const std::string& env, std::vector<const Contender*> drawn,
                std::size_t number) {
  std::string choice;
  if (drawn.size() > kMaxBands) {
    choice = fmt::format(" These are the {} of {} that solve it soonest.", kMaxBands, drawn.size());
    std::ranges::stable_sort(drawn, {}, [](const Contender* contender) {
      return std::pair(contender->median_steps, -contender->median_return);
    });
    drawn.resize(kMaxBands);
  }
  const Axis steps{.label = "training step", .reach = {0}};
  Chart returns{
      fmt::format("return-{}", number),
      "Reward in training on " + env,
      "The median and the middle half of the seeds, until over half have stopped. One that "
      "stopped counts with its last value." +
          choice,
      steps,
      {"mean return"}};
  Chart solved{fmt::format("solved-{}", number),
               "Seeds that have solved " + env,
               "A seed counts from its first validation that passes." + choice,
               steps,
               {.label = "solved (%)", .reach = {0, 100}}};
  double first_step = HUGE_VAL;
  double shortest = HUGE_VAL;
  double longest = 0;
  double last_solved = 0;
  bool several_seeds = false;
  for (const Contender* contender : drawn) {
    several_seeds = several_seeds || contender->group.members.size() > 1;
    for (const Member& member : contender->group.members) {
      last_solved = std::max(last_solved, member.steps_to_solve.value_or(0));
    }
    Band band = band_of(contender->group.curves);
    if (!band.median.x.empty()) {
      first_step = std::min(first_step, band.median.x.front());
      shortest = std::min(shortest, band.median.x.back());
      longest = std::max(longest, band.median.x.back());
    }
    returns.series.push_back({contender->label, Series::Style::kLine,
                              static_cast<int>(returns.series.size()), std::move(band.median),
                              std::move(band.low), std::move(band.high)});
  }
  for (std::size_t i = 0; several_seeds && i < drawn.size(); ++i) {
    // A little past the end, so that the last rise is not the chart's edge.
    solved.series.push_back({drawn[i]->label, Series::Style::kSteps, static_cast<int>(i),
                             solved_by_step(drawn[i]->group, {first_step, 1.15 * last_solved})});
  }
  // Else a learner that needs few steps would be squeezed against the axis.
  if (longest > 10 * shortest) returns.x = solved.x = {.label = steps.label, .logarithmic = true};
  returns.wide = std::ranges::all_of(solved.series,
                                     [](const Series& series) { return series.line.x.empty(); });
  page.add(std::move(returns));
  page.add(std::move(solved));
}

Table differences_table(const std::vector<Contender>& all) {
  const std::vector<std::string> keys = differing_keys(all);
  Table table{"settings", "Settings that differ", "", {"runs of"}, {}, true};
  if (keys.empty()) return table;
  table.columns.insert(table.columns.end(), keys.begin(), keys.end());
  for (const Contender& contender : all) {
    auto& row = table.rows.emplace_back(1, contender.label);
    for (const std::string& key : keys) row.push_back(contender.setting(key));
  }
  if (keys.size() > all.size()) table.transpose("setting");
  return table;
}

Table machines_table(std::span<const Record> records) {
  Table table{
      "machines", "Machines", "", {"run", "processor", "architecture", "cores", "SIMD", "Poise"}};
  for (const Record& record : records) {
    auto& row = table.rows.emplace_back(1, record.name);
    for (const char* path : {"/processor", "/architecture", "/cores", "/simd", "/poise"}) {
      row.push_back(field(record.groups[0].machine, path));
    }
  }
  return table;
}

}  // namespace

Page comparison_page(std::span<const Record> records) {
  std::vector<Contender> all = gather(records);
  name_contenders(all, records.size());
  Table results = results_table(all);

  std::map<std::string, std::vector<const Contender*>> by_env;
  std::size_t runs = 0;
  for (const Contender& contender : all) {
    by_env[plain_text(contender.setting("env"))].push_back(&contender);
    runs += contender.group.members.size();
  }
  Page page(records.size() == 1 ? records[0].name : "Comparison",
            fmt::format("{} run{} in {} group{}, each of which differs only in its seeds",
                        readable(static_cast<double>(runs)), runs == 1 ? "" : "s", all.size(),
                        all.size() == 1 ? "" : "s"));
  page.start_section("Learning");
  std::size_t number = 0;
  for (const auto& [env, contenders] : by_env) add_curves(page, env, contenders, ++number);
  page.add(std::move(results));

  std::vector<Sitting> sittings;
  for (const Record& record : records) {
    std::ranges::copy(record.sittings, std::back_inserter(sittings));
  }
  page.start_section("Cost");
  add_cost_tables(page, sittings);
  add_telemetry(page, sittings);

  page.start_section("Settings and machines");
  page.add(differences_table(all));
  page.add(machines_table(records));
  return page;
}

}  // namespace poise::report

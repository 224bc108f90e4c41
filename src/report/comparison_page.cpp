#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "report/contenders.hpp"
#include "report/costs.hpp"
#include "report/training_pages.hpp"

namespace poise::report {
namespace {

/// As many as the palette tells apart.
constexpr std::size_t kMaxBands = 8;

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
      return std::pair(contender->steps_to_solve.value, -contender->policy_return);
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
    if (contender.group.is_command()) continue;
    auto& row = table.rows.emplace_back(1, contender.label);
    for (const std::string& key : keys) row.push_back(contender.setting(key));
  }
  if (keys.size() > table.rows.size()) table.transpose("setting");
  return table;
}

Table machines_table(std::span<const Record> records) {
  Table table{.id = "machines",
              .title = "Machines",
              .columns = {"run", "processor", "architecture", "cores", "SIMD", "kernels", "threads",
                          "Poise"},
              .cards = true};
  for (const Record& record : records) {
    if (record.groups[0].machine.is_null()) continue;
    auto& row = table.rows.emplace_back(1, record.name);
    for (const char* path :
         {"/processor", "/architecture", "/cores", "/simd", "/kernels", "/threads", "/poise"}) {
      row.push_back(field(record.groups[0].machine, path));
    }
  }
  table.drop_empty_columns();
  return table;
}

std::string subtitle(const std::vector<Contender>& all) {
  const auto counted = [](std::size_t count, const char* thing) {
    return fmt::format("{} {}{}", readable(static_cast<double>(count)), thing,
                       count == 1 ? "" : "s");
  };
  std::size_t runs = 0;
  std::size_t commands = 0;
  for (const Contender& contender : all)
    (contender.group.is_command() ? commands : runs) += contender.group.members.size();
  std::vector<std::string> parts;
  if (runs > 0) {
    parts.push_back(counted(runs, "run"));
    if (const std::size_t groups = all.size() - commands; groups < runs)
      parts[0] +=
          fmt::format(" in {}, each of which differs only in its seeds", counted(groups, "group"));
  }
  if (commands > 0) parts.push_back(counted(commands, "measured command"));
  return fmt::to_string(fmt::join(parts, "; "));
}

}  // namespace

Page comparison_page(std::span<const Record> records) {
  const std::vector<Contender> all = contenders_in(records);
  Page page(records.size() == 1 ? records[0].name : "Comparison", subtitle(all));
  page.start_section("Side by side");
  add_side_by_side(page, all);

  std::map<std::string, std::vector<const Contender*>> by_env;
  for (const Contender& contender : all) {
    if (!contender.group.is_command())
      by_env[plain_text(contender.setting("env"))].push_back(&contender);
  }
  page.start_section("Learning");
  std::size_t number = 0;
  for (const auto& [env, contenders] : by_env) add_curves(page, env, contenders, ++number);
  page.add(results_table(all));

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

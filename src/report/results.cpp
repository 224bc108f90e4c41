#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "measure/channel.hpp"
#include "report/contenders.hpp"

namespace poise::report {
namespace {

using Figure = std::optional<double> Contender::*;

/// Those with the least and the most of a figure.
struct Range {
  const Contender* least;
  const Contender* most;
  double least_value;
  double ratio;
};

/// Empty unless two have the figure, on one environment and, for energy, over like scopes.
std::optional<Range> range_of(std::span<const Contender> all, Figure figure) {
  std::vector<const Contender*> known;
  std::set<std::string> envs;
  std::set<std::string> coverages;
  for (const Contender& contender : all) {
    if (!(contender.*figure > 0)) continue;
    known.push_back(&contender);
    if (!contender.group.is_command()) envs.insert(plain_text(contender.setting("env")));
    if (figure == &Contender::energy_j)
      coverages.insert(measure::coverage_of(contender.group.scope));
  }
  if (known.size() < 2 || envs.size() > 1 || coverages.size() > 1) return std::nullopt;
  const auto value = [&](const Contender* contender) { return (contender->*figure).value_or(0); };
  const auto [least, most] = std::ranges::minmax(known, {}, value);
  return Range{least, most, value(least), value(most) / value(least)};
}

/// A median over seeds has none.
std::optional<double> margin_s(const Contender& contender) {
  const auto& members = contender.group.members;
  return members.size() == 1 ? members[0].margin_s : std::nullopt;
}

/// Empty if that is unknown for all of its seeds.
std::optional<std::int64_t> seeds_solved(const Contender& contender) {
  const auto& members = contender.group.members;
  const auto count = [&](std::optional<bool> solved) {
    return std::ranges::count(members, solved, &Member::solved);
  };
  return count(std::nullopt) < std::ssize(members) ? std::optional(count(true)) : std::nullopt;
}

std::string work_of(const Contender& contender) {
  std::string work = readable(contender.steps.value_or(0)) + " steps";
  const auto seeds = std::ssize(contender.group.members);
  if (const auto solved = seeds_solved(contender); solved && *solved < seeds) {
    work += *solved == 0 ? " (unsolved)" : fmt::format(" ({} of {} solved)", *solved, seeds);
  }
  return work;
}

/// Empty unless they are known to have done unlike work.
std::string caveat(const Range& range) {
  const std::string least = work_of(*range.least);
  const std::string most = work_of(*range.most);
  if (!range.least->steps || !range.most->steps || least == most) return {};
  return fmt::format(" That is for {} against {}.", least, most);
}

std::string ratio_text(double ratio) {
  if (ratio >= 10) return readable(std::round(ratio));
  return fmt::format("{:.{}f}", ratio, ratio < 2 ? 2 : 1);
}

std::string time_headline(const Range& time) {
  const auto& [least, most, seconds, ratio] = time;
  const double margins = margin_s(*least).value_or(0) + margin_s(*most).value_or(0);
  return fmt::format("{} took {} s, and {} took {} times as long{}.{}", least->label,
                     readable(seconds, margin_s(*least)), most->label, ratio_text(ratio),
                     (ratio - 1) * seconds < margins ? ", which is within the uncertainty" : "",
                     caveat(time));
}

std::string energy_headline(const Range& energy) {
  const auto rough = [](const Contender* contender) {
    return std::ranges::any_of(contender->group.members, &Member::rough);
  };
  const auto& [least, most, joules, ratio] = energy;
  return fmt::format("{} used {}{} J, and {} used {}{} times as much.{}", least->label,
                     rough(least) ? "roughly " : "", readable(joules), most->label,
                     rough(least) || rough(most) ? "roughly " : "", ratio_text(ratio),
                     caveat(energy));
}

Json if_finite(double value) { return std::isfinite(value) ? Json(value) : Json(); }

Json times_least(std::optional<double> value, const std::optional<Range>& range) {
  return value && range ? Json(*value / range->least_value) : Json();
}

/// Adds a column for each thing that sets where they ran apart.
void add_platform_columns(Table& table, std::span<const Contender> all) {
  const auto add = [&](const char* title, Json Group::*part, const char* path) {
    std::set<std::string> values;
    for (const Contender& contender : all) {
      if (const Json value = field(contender.group.*part, path); !value.is_null())
        values.insert(plain_text(value));
    }
    if (values.size() < 2) return;
    table.columns.emplace_back(title);
    for (std::size_t i = 0; i < all.size(); ++i)
      table.rows[i].push_back(field(all[i].group.*part, path));
  };
  add("back end", &Group::settings, "/backend");
  add("kernels", &Group::machine, "/kernels");
  add("threads", &Group::machine, "/threads");
  add("processor", &Group::machine, "/processor");
}

}  // namespace

void add_side_by_side(Page& page, std::span<const Contender> all) {
  if (all.size() < 2) return;
  const std::optional<Range> time = range_of(all, &Contender::seconds);
  const std::optional<Range> energy = range_of(all, &Contender::energy_j);
  if (time) page.add_headline(time_headline(*time));
  if (energy) page.add_headline(energy_headline(*energy));

  Table table{.id = "comparison",
              .title = "Time and energy",
              .caption =
                  "Of one run: the median over seeds. Ratios need one environment, and for energy "
                  "like scopes.",
              .columns = {"runs of", "time (s)", "± 95% (s)", "× least time", "energy (J)",
                          "× least energy", "steps"},
              .cards = true};
  for (const Contender& contender : all) {
    table.rows.push_back({contender.label, or_null(contender.seconds), or_null(margin_s(contender)),
                          times_least(contender.seconds, time), or_null(contender.energy_j),
                          times_least(contender.energy_j, energy), or_null(contender.steps)});
  }
  add_platform_columns(table, all);
  table.drop_empty_columns();
  if (std::ranges::any_of(all, &Contender::rerun))
    table.caption +=
        " A seed that was run again in the same way is no new sample, and stands in a row of its "
        "own.";
  page.add(std::move(table));
}

Table results_table(std::span<const Contender> all) {
  Table table{
      .id = "results",
      .title = "Results",
      .caption =
          "Medians over seeds; the 95% interval needs six. Runs that failed count as the slowest "
          "and the worst. A sweep's policy return is from its evaluation, a run's from its best "
          "validation.",
      .columns = {"runs of", "environment", "learner", "seeds", "solved", "steps to solve",
                  "95% from", "95% to", "policy return", "steps", "time (s)"},
      .cards = true};
  for (const Contender& contender : all) {
    if (contender.group.is_command()) continue;
    const Estimate& steps = contender.steps_to_solve;
    table.rows.push_back({contender.label, contender.setting("env"), contender.setting("algo"),
                          contender.group.members.size(), or_null(seeds_solved(contender)),
                          if_finite(steps.value), if_finite(steps.low), if_finite(steps.high),
                          if_finite(contender.policy_return), or_null(contender.steps),
                          or_null(contender.seconds)});
  }
  table.drop_empty_columns();
  return table;
}

}  // namespace poise::report

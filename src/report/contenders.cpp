#include "report/contenders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "measure/channel.hpp"

namespace poise::report {
namespace {

/// The same for runs whose results and costs differ only by their seeds.
std::string kind_of(const Group& group) {
  Json machine = group.machine;
  // The kernel leaves a slightly different amount at each boot.
  if (machine.is_object()) machine.erase("memory_bytes");
  return plain_text({group.settings, machine});
}

std::vector<Contender> gather(std::span<const Record> records) {
  std::vector<Contender> all;
  struct Kind {
    std::map<std::string, std::size_t> runs_of_seed;
    std::vector<std::size_t> places;  ///< Of its groups, in `all`.
  };
  std::map<std::string, Kind> kinds;
  for (const Record& record : records) {
    for (Group group : record.groups) {
      const std::string seed = plain_text(field(group.settings, "/seed"));
      for (const char* key : {"seed", "train.checkpoint_s"}) group.settings.erase(key);
      if (group.point || group.is_command()) {
        all.push_back({std::move(group)});
        continue;
      }
      // A seed that comes again is no new sample, so it goes to a second group of that kind.
      Kind& kind = kinds[kind_of(group)];
      const std::size_t earlier = kind.runs_of_seed[seed]++;
      if (earlier == kind.places.size()) {
        kind.places.push_back(all.size());
        all.push_back({.group = std::move(group), .rerun = earlier > 0});
        continue;
      }
      Group& joined = all[kind.places[earlier]].group;
      if (measure::coverage_of(joined.scope) != measure::coverage_of(group.scope))
        joined.scope.clear();
      std::ranges::move(group.members, std::back_inserter(joined.members));
      std::ranges::move(group.curves, std::back_inserter(joined.curves));
    }
  }
  return all;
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

std::optional<double> known_median(const Group& group, std::optional<double> Member::*figure) {
  const double median = median_over(group, figure, NAN).value;
  return std::isfinite(median) ? std::optional(median) : std::nullopt;
}

std::string label_of(const Group& group, std::size_t sources) {
  if (!group.point) return and_more(group.source, group.members.size());
  if (group.point->empty()) return group.source;
  return sources == 1 ? *group.point : fmt::format("{}: {}", group.source, *group.point);
}

}  // namespace

std::vector<Contender> contenders_in(std::span<const Record> records) {
  std::vector<Contender> all = gather(records);
  for (Contender& contender : all) {
    const Group& group = contender.group;
    contender.label = label_of(group, records.size());
    contender.steps_to_solve = median_over(group, &Member::steps_to_solve, HUGE_VAL);
    contender.policy_return = median_over(group, &Member::policy_return, -HUGE_VAL).value;
    contender.steps = known_median(group, &Member::steps);
    contender.seconds = known_median(group, &Member::seconds);
    if (!group.scope.empty()) contender.energy_j = known_median(group, &Member::energy_j);
  }
  return all;
}

}  // namespace poise::report

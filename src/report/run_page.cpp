#include <fmt/format.h>

#include <algorithm>

#include "report/costs.hpp"
#include "report/motion/player.hpp"
#include "report/training_pages.hpp"
#include "support/error.hpp"
#include "train/evaluate.hpp"

namespace poise::report {
namespace {

using Style = Series::Style;

void add_run_figures(Page& page, const Json& summary, const Member& member) {
  const auto add = [&](const char* label, const char* path) {
    if (const auto value = number_in(summary, path)) page.add_figure(label, readable(*value));
  };
  if (summary.contains("status")) page.add_figure("outcome", plain_text(summary["status"]));
  add("steps", "/steps");
  add("episodes", "/episodes");
  add("best validation return", "/best_validation/mean_return");
  const auto repeats = repeats_in(field(summary, "/cost"));
  if (member.seconds) {
    page.add_figure(repeats ? fmt::format("time, mean of {} repeats", readable(*repeats)) : "time",
                    readable(*member.seconds, member.margin_s) + " s");
  }
  if (member.energy_j) {
    page.add_figure(
        member.rough ? "energy, roughly" : "energy",
        readable(*member.energy_j, number_in(summary, "/cost/energy_spread_j/margin_95")) + " J");
  }
}

void add_learning(Page& page, const Training& training, bool counts_successes) {
  const Axis episodes{.label = "episode", .reach = {0}};
  const Axis steps{.label = "training step", .reach = {0}};
  const auto validations = [](const Envelope& values) {
    constexpr std::size_t kFewPoints = 60;
    Line line = values.line();
    return Series{"", line.x.size() <= kFewPoints ? Style::kDots : Style::kLine, 2, line};
  };
  const auto with_mean = [&](const Envelope& values, const Envelope& means, int colour) {
    const std::string mean = "mean of the last " + readable(static_cast<double>(training.window));
    return std::vector<Series>{{"episode", Style::kFaint, colour, values.line()},
                               {mean, Style::kLine, colour, means.line()}};
  };
  page.add(Chart{
      .id = "return",
      .title = "Reward in training",
      .caption = fmt::format(
          "Each episode's total, with exploration on.{}",
          training.returns.thinned() ? " Thinned to the highest and lowest of each stretch." : ""),
      .x = episodes,
      .y = {"return"},
      .series = with_mean(training.returns, training.mean_returns, 0),
      .wide = true});
  page.add(Chart{"validation-return",
                 "Evaluation: return",
                 "The greedy policy, on starts that it does not train on.",
                 steps,
                 {.label = "mean return", .reach = {0}},
                 {validations(training.validation_returns)}});
  if (counts_successes) {
    page.add(Chart{"validation-success",
                   "Evaluation: success",
                   "A validation stops early once it cannot pass.",
                   steps,
                   {.label = "successful episodes (%)", .reach = {0, 100}},
                   {validations(training.validation_successes)}});
  }
  page.add(Chart{"epsilon",
                 "Exploration",
                 "The chance of a random action.",
                 episodes,
                 {.label = "ε", .reach = {0}},
                 {{"", Style::kLine, 4, training.epsilons.line()}}});
  page.add(Chart{"loss",
                 "Loss",
                 "The mean over each episode's steps.",
                 episodes,
                 {.label = "loss", .logarithmic = true},
                 with_mean(training.losses, training.mean_losses, 1)});
}

void add_replay(Page& page, const Record& run) {
  constexpr double kMaxReplayS = 60;
  if (!std::filesystem::exists(run.folder / kPolicyFileName)) {
    return page.add_note("This run has no saved policy to replay.");
  }
  try {
    const PolicyFile file(run.folder);
    const Config config = evaluation_config(file, {});
    if (config.env == EnvId::kExternal) return page.add_note("Only built-in tasks can be drawn.");
    Policy policy(config, file);
    Player player(config, controller_of(policy));
    const Film film =
        record(player, {std::clamp<double>(player.facts().period_s, 0.02, 0.04), kMaxReplayS, 0});
    page.add(film,
             fmt::format("The first episode of an evaluation{}. The green arrow is the "
                         "action, smoothed.",
                         film.ending.empty() ? ", for its first minute" : ": it " + film.ending));
  } catch (const InputError& error) {
    page.warn(fmt::format("{} has no replay: {}", run.name, error.what()));
  }
}

Table pairs_table(std::string id, std::string title, const std::string& kind, const Json& pairs) {
  Table table{std::move(id), std::move(title), "", {kind, "value"}, {}, true};
  if (!pairs.is_object()) return table;
  for (const auto& [key, value] : pairs.items()) table.rows.push_back({key, value});
  // Those of the whole run come before those of its parts.
  std::stable_partition(table.rows.begin(), table.rows.end(), [](const std::vector<Json>& row) {
    return plain_text(row[0]).find('.') == std::string::npos;
  });
  return table;
}

}  // namespace

Page run_page(const Record& run) {
  const Group& group = run.groups[0];
  const auto setting = [&](const char* path) { return plain_text(field(group.settings, path)); };
  std::string subtitle = fmt::format("{} on {}, seed {} · {}", setting("/algo"), setting("/env"),
                                     setting("/seed"), setting("/backend"));
  if (const Json processor = field(group.machine, "/processor"); processor.is_string()) {
    subtitle += " · " + plain_text(processor);
  }
  Page page(run.name, subtitle);
  add_run_figures(page, run.summary, group.members[0]);

  page.start_section("Learning");
  if (run.training) add_learning(page, *run.training, setting("/external.success") != "unknown");
  page.start_section("Replay");
  add_replay(page, run);
  page.start_section("Cost");
  add_telemetry(page, run.sittings);
  add_cost_tables(page, run.sittings);

  page.start_section("Settings and machine");
  page.add(pairs_table("settings", "Settings", "setting", group.settings));
  page.add(pairs_table("machine", "Machine", "property", group.machine));
  return page;
}

}  // namespace poise::report

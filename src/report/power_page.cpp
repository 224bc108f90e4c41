#include "report/power_page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "power/figures.hpp"

namespace poise::report {
namespace {

using power::PolicyKind;

/// In the order of the paper's figure.
constexpr std::array<std::string_view, 4> kWinners = {"timeout", "greedy", "predictive",
                                                      "always-on"};

/// Ours, the other causal ones, and those that know the future.
int policy_colour(PolicyKind kind) {
  if (kind == PolicyKind::kLearn || kind == PolicyKind::kLearnSmall) return 1;
  return power::is_causal(kind) ? 0 : 2;
}

Chart energy_and_delay(const power::Run& run, const std::string& suffix) {
  Chart chart{.id = "energy-delay" + suffix,
              .title = "Energy against delay",
              .caption = "Lower and further left is better. Those in green know the future.",
              .x = {.label = "mean delay of a request (s)", .reach = {0}},
              .y = {"energy (J)"},
              .wide = true};
  for (const auto& [kind, outcome, timeouts] : run.results) {
    chart.series.push_back({std::string(name_of(kind)),
                            Series::Style::kLabelled,
                            policy_colour(kind),
                            {{outcome.mean_delay_s}, {outcome.energy_j}}});
  }
  // Else always-on would squeeze the others together.
  const auto [least, most] =
      std::ranges::minmax(chart.series, {}, [](const Series& series) { return series.line.y[0]; });
  chart.y.logarithmic = least.line.y[0] > 0 && most.line.y[0] > 3 * least.line.y[0];
  return chart;
}

Chart idle_histogram(const power::Run& run, const std::string& suffix) {
  Chart chart{
      "idle" + suffix,
      "Idle periods",
      "By octave. A state saves energy only in the periods to the right of its break-even mark.",
      {.label = "length (s)", .logarithmic = true},
      {.label = "share (%)", .reach = {0}},
      {{"of the periods", Series::Style::kHistogram, 0},
       {"of the idle time", Series::Style::kHistogram, 1}}};
  const power::TimeHistogram::Bin all = run.idle.sum();
  const auto add = [&](std::size_t octave, const power::TimeHistogram::Bin& bin) {
    const std::array shares = {static_cast<double>(bin.count) / static_cast<double>(all.count),
                               bin.total / all.total};
    for (std::size_t i = 0; i < shares.size(); ++i) {
      chart.series[i].line.x.push_back(std::ldexp(1.0 / power::kSecond, static_cast<int>(octave)));
      chart.series[i].line.y.push_back(100 * shares[i]);
    }
  };
  const std::vector<power::TimeHistogram::Bin> octaves = run.idle.octaves();
  for (std::size_t octave = 0; octave < octaves.size(); ++octave) {
    if (octaves[octave].count > 0 || !chart.series[0].line.x.empty()) add(octave, octaves[octave]);
  }
  if (all.count > 0) add(octaves.size(), {});
  for (const power::Step& step : std::span(run.ladder.steps).first(run.ladder.count)) {
    const double seconds = power::to_seconds(step.break_even);
    if (seconds <= 0) continue;
    chart.marks.push_back(
        {fmt::format("{}: {:.3g} s", run.device.state_names[step.state], seconds), seconds});
    chart.x.reach.push_back(seconds);
  }
  return chart;
}

Chart time_in_states(const power::Run& run, const std::string& suffix) {
  Chart chart{"states" + suffix,
              "Time in each state",
              "",
              {.label = "share of the time (%)", .reach = {0, 100}}};
  const auto add = [&](const std::string& name, int colour, const auto& seconds_of) {
    Series& series = chart.series.emplace_back(Series{name, Series::Style::kBars, colour});
    for (const power::PolicyResult& result : run.results) {
      series.line.y.push_back(static_cast<double>(series.line.y.size()));
      series.line.x.push_back(100 * seconds_of(result.outcome) / result.outcome.span_s);
    }
  };
  if (!(run.results[0].outcome.span_s > 0)) return chart;
  for (const auto& result : run.results) chart.y.categories.emplace_back(name_of(result.kind));
  constexpr std::array kStateColours = {4, 5, 0, 2, 6, 8, 9};
  add("active", 1, [](const power::Outcome& outcome) { return outcome.active_s; });
  for (std::size_t state = 0; state < run.device.state_names.size(); ++state) {
    add(run.device.state_names[state], kStateColours[state % kStateColours.size()],
        [&](const power::Outcome& outcome) { return outcome.state_s[state]; });
  }
  add("entering", 7, [](const power::Outcome& outcome) { return outcome.entering_s; });
  add("waking", 3, [](const power::Outcome& outcome) { return outcome.waking_s; });
  return chart;
}

Table policies_table(const power::Run& run, PolicyKind baseline, const std::string& suffix) {
  Table table{"policies" + suffix,
              "Policies",
              fmt::format("Savings are against {}.", name_of(baseline)),
              {"policy", "energy (J)", "saved (%)", "× oracle", "wake-ups", "mean delay (s)",
               "99th percentile (s)", "longest (s)"}};
  for (const auto& [kind, outcome, timeouts] : run.results) {
    table.rows.push_back({name_of(kind), outcome.energy_j,
                          or_null(power::savings_percent(outcome, run.find(baseline))),
                          or_null(power::energy_ratio(outcome, run.find(PolicyKind::kOracle))),
                          outcome.wakeups, outcome.mean_delay_s, outcome.p99_delay_s,
                          outcome.max_delay_s});
  }
  return table;
}

std::string describe_run(const power::Run& run, const power::SimulationSettings& settings) {
  const power::Outcome& oracle = *run.find(PolicyKind::kOracle);
  std::string text = fmt::format(
      "{} requests and {} idle periods in {} s.", readable(static_cast<double>(oracle.requests)),
      readable(static_cast<double>(run.idle.sum().count)), readable(oracle.span_s));
  if (run.ladder.has_budget()) {
    text += fmt::format(" At most {} sleeps a day.", readable(run.limits.cycles_per_day));
  }
  if (settings.max_latency_s)
    text += fmt::format(" At most {} s of delay.", *settings.max_latency_s);
  if (settings.delay_price_w > 0) {
    text += fmt::format(" A second of waking is priced at {} J.", settings.delay_price_w);
  }
  return text;
}

}  // namespace

void WinnerTimeline::Stretch::merge(const Stretch& later) {
  for (std::size_t i = 0; i < kOutcomes; ++i) {
    if (counts[i] == 0) first_s[i] = later.first_s[i];
    counts[i] += later.counts[i];
  }
  last_s = later.last_s;
}

void WinnerTimeline::add(const power::Decision& decision) {
  const auto winner = std::ranges::find(kWinners, decision.winner) - kWinners.begin();
  const std::size_t outcome = 2 * winner + (decision.reward > 0 ? 0 : 1);
  Stretch one;
  one.counts.at(outcome) = 1;
  one.first_s[outcome] = one.last_s = power::to_seconds(decision.start);
  stretches_.add(one);
}

void WinnerTimeline::add_to(Page& page, const std::string& suffix) const {
  if (stretches_.all().empty()) return;
  constexpr double kHourS = 3600;
  const bool in_hours = stretches_.all().back().last_s > 3 * kHourS;
  const double unit_s = in_hours ? kHourS : 1;
  const Axis time{.label = in_hours ? "time (h)" : "time (s)", .reach = {0}};
  Chart winners{
      .id = "winners" + suffix,
      .title = "The 2007 selector's winner",
      .caption =
          "The policy that sarsa chose each time that the device fell idle. It is rewarded if no "
          "other would have used less energy, and punished otherwise.",
      .x = time,
      .y = {.categories = {kWinners.begin(), kWinners.end()}},
      .series = {{"reward", Series::Style::kTicks, 0}, {"punishment", Series::Style::kTicks, 1}},
      .wide = true};
  if (stretches_.width() > 1) {
    winners.caption += fmt::format(" Like ticks are merged, {} periods at a time.",
                                   readable(static_cast<double>(stretches_.width())));
  }
  Chart totals{"rewards" + suffix,
               "Rewards and punishments so far",
               "",
               time,
               {.label = "idle periods", .reach = {0}},
               {{"rewards", Series::Style::kSteps, 0}, {"punishments", Series::Style::kSteps, 1}}};
  std::array<std::int64_t, kOutcomes> counts{};
  std::array<double, 2> so_far{};
  for (const Stretch& stretch : stretches_.all()) {
    for (std::size_t outcome = 0; outcome < kOutcomes; ++outcome) {
      if (stretch.counts[outcome] == 0) continue;
      const std::size_t winner = outcome / 2;
      Line& ticks = winners.series[outcome % 2].line;
      ticks.x.push_back(stretch.first_s[outcome] / unit_s);
      ticks.y.push_back(static_cast<double>(winner));
      counts[outcome] += stretch.counts[outcome];
      so_far[outcome % 2] += static_cast<double>(stretch.counts[outcome]);
    }
    for (std::size_t i = 0; i < so_far.size(); ++i) {
      totals.series[i].line.x.push_back(stretch.last_s / unit_s);
      totals.series[i].line.y.push_back(so_far[i]);
    }
  }
  Table table{"winners" + suffix, "Winners", "", {"winner", "rewards", "punishments"}};
  for (std::size_t i = 0; i < kWinners.size(); ++i) {
    table.rows.push_back({kWinners[i], counts[2 * i], counts[2 * i + 1]});
  }
  page.add(std::move(winners));
  page.add(std::move(totals));
  page.add(std::move(table));
}

power::DecisionSink PowerReport::sink_for(PolicyKind kind) {
  if (kind != PolicyKind::kSarsa) return {};
  return std::bind_front(&WinnerTimeline::add, &timelines_.emplace_back());
}

Page PowerReport::page(std::span<const power::Run> runs,
                       const power::SimulationSettings& settings) const {
  Page page("Sleep policies", "Simulated on request traces; no device was measured");
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const power::Run& run = runs[i];
    const std::string suffix = runs.size() > 1 ? fmt::format("-{}", i + 1) : "";
    page.start_section(fmt::format("{} on {}", run.trace, run.device.name));
    page.add_note(describe_run(run, settings));
    page.add(energy_and_delay(run, suffix));
    page.add(policies_table(run, settings.baseline, suffix));
    page.add(idle_histogram(run, suffix));
    page.add(time_in_states(run, suffix));
    if (i < timelines_.size()) timelines_[i].add_to(page, suffix);
  }
  return page;
}

}  // namespace poise::report

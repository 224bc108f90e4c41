#include "measure/ledger.hpp"

#include <rapidcheck.h>

#include <array>

#include "measure/summary.hpp"
#include "testing.hpp"

namespace poise::measure {
namespace {

using Readings = std::vector<std::pair<double, double>>;

Cost cost_of(const Readings& readings, Method method = Method::kSampled, Window window = {},
             double wrap_j = 0) {
  Ledger ledger({{Kind::kPower, "rail", Role::kInput, method, 0, wrap_j}}, {{0}, "rail"}, window);
  for (const auto& [time, value] : readings) ledger.add(time, std::array{value});
  return ledger.cost(std::min(readings.back().first, window.to) - window.from);
}

TEST(Ledger, AnyWindowOfARampGivesItsIntegral) {
  EXPECT_TRUE(rc::check([] {
    Readings ramp = {{0, 1}};
    while (ramp.back().first < 100) {
      const double time = ramp.back().first + *rc::gen::inRange(0, 30) / 10.0 + 0.1;
      ramp.emplace_back(time, 1 + 2 * time);
    }
    const double from = *rc::gen::inRange(0, 400) / 10.0;
    const double to = from + *rc::gen::inRange(50, 500) / 10.0;
    const double exact = (to + to * to) - (from + from * from);
    RC_ASSERT(std::abs(cost_of(ramp, Method::kSampled, {from, to}).energy_j.value_or(0) - exact) <
              1e-9 * exact);
  }));
}

TEST(Ledger, AWrappingCounterGivesWhatWasSpent) {
  EXPECT_TRUE(rc::check([] {
    const int range = *rc::gen::inRange(10, 1000);
    int spent = 0;
    Readings counts = {{0, 0}};
    for (int second = 1; second <= 50; ++second) {
      spent += *rc::gen::inRange(1, range);
      counts.emplace_back(second, spent % range);
    }
    RC_ASSERT(cost_of(counts, Method::kCounter, {}, range).energy_j.value_or(0) == spent);
  }));
}

TEST(Ledger, ReadingsOfOneMomentAreAveraged) {
  EXPECT_EQ(cost_of({{0, 1}, {0, 3}, {1, 10}, {1, 2}, {2, 2}}).energy_j, 8);
}

TEST(Ledger, UnevenReadingsAreWeightedByTime) {
  EXPECT_EQ(cost_of({{0, 9}, {1, 1}, {2, 2}}).mean_power_w, 4);
  EXPECT_EQ(cost_of({{0, 9}, {1, 9}, {2, 1}, {20, 1}}).mean_power_w, 1.6);
}

TEST(Ledger, SaysWhatItBridgedAndWhatItLeftOut) {
  EXPECT_THAT(cost_of({{0, 1}, {1, 1}, {2, 1}, {60, 1}}).notes,
              testing::Contains(testing::HasSubstr("gap of 58 s")));
  const Cost died = cost_of({{0, 2}, {1, 2}, {2, 2}, {3, kNoReading}, {4, kNoReading}});
  EXPECT_EQ(died.energy_j, 4);
  EXPECT_TRUE(died.partial);
}

TEST(Summary, FiguresAreForOneRunAndNetOfIdle) {
  const Json json = cost_json(
      {.runs = 2, .seconds = 4, .energy_j = 14'400, .idle_power_w = 1800, .work = {10, 500, 2}});
  EXPECT_EQ(json.at("seconds"), 2);
  EXPECT_EQ(json.at("episodes_per_wh"), 5);
  EXPECT_EQ(json.at("steps_per_wh"), 250);
  EXPECT_EQ(json.at("energy_per_decision_j"), 14.4);
  EXPECT_EQ(json.at("energy_to_solved_j"), 3600);
  EXPECT_EQ(json.at("net").at("energy_j"), 3600);
  EXPECT_EQ(json.at("net").at("episodes_per_wh"), 10);
  EXPECT_TRUE(cost_json({.seconds = 1, .energy_j = 1, .idle_power_w = 2}).at("net").is_null());
}

}  // namespace
}  // namespace poise::measure

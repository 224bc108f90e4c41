#include "report/curves.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "poise/core/random.hpp"
#include "report/table.hpp"

namespace poise::report {
namespace {

std::vector<double> noise(int count) {
  Random random = Random::from(count, 0);
  std::vector<double> values(count);
  for (double& value : values) value = random.uniform(-1, 1);
  return values;
}

Line thinned(const std::vector<double>& values) {
  Envelope envelope;
  for (std::size_t i = 0; i < values.size(); ++i) envelope.add(static_cast<double>(i), values[i]);
  return envelope.line();
}

TEST(Envelope, KeepsAShortSeriesWhole) {
  for (const int count : {0, 1, 2, 1023, 1025, 2048}) {
    EXPECT_EQ(thinned(noise(count)).y, noise(count));
  }
  EXPECT_EQ(thinned(std::vector<double>(2048, 1)).x.size(), 2048);
}

TEST(Envelope, KeepsRealPointsInOrderWithTheEndsAndEveryLocalExtreme) {
  for (const int count : {2049, 4096, 4097, 100'003}) {
    const std::vector<double> values = noise(count);
    const Line line = thinned(values);
    EXPECT_LE(line.x.size(), 2 * Envelope::kStretches + 2);
    EXPECT_EQ(std::ranges::adjacent_find(line.x, std::greater_equal()), line.x.end());
    EXPECT_EQ(line.x.front(), 0);
    EXPECT_EQ(line.x.back(), count - 1);
    for (std::size_t i = 0; i < line.x.size(); ++i) {
      ASSERT_EQ(line.y[i], values[static_cast<std::size_t>(line.x[i])]);
    }
    for (int from = 0; from + 128 <= count; from += 128) {
      const auto [low, high] = std::ranges::minmax(std::span(values).subspan(from, 128));
      ASSERT_THAT(line.y, testing::AllOf(testing::Contains(low), testing::Contains(high)));
    }
  }
}

TEST(RollingMean, IsThePlainMeanOfItsWindow) {
  const std::vector<double> values = noise(100);
  RollingMean rolling(7);
  for (int end = 1; end <= 100; ++end) {
    const int size = std::min(end, 7);
    EXPECT_NEAR(rolling.add(values[end - 1]),
                std::reduce(values.begin() + end - size, values.begin() + end) / size, 1e-12);
  }
}

TEST(Band, HoldsLinesThatEndedAndStopsWhenMostHave) {
  const std::vector<Line> lines = {{{0, 10}, {0, 100}}, {{0, 20}, {0, 20}}, {{0, 90}, {0, 45}}};
  const Band band = band_of(lines);
  EXPECT_EQ(band.median.x.back(), 20);
  EXPECT_DOUBLE_EQ(band.median.y.back(), 20);
  EXPECT_DOUBLE_EQ(band.low.back(), 15);
  EXPECT_DOUBLE_EQ(band.high.back(), 60);
}

TEST(Table, KeepsTextAsTextAndNumbersAsNumbers) {
  const Table table{"t", "", "", {"name", "value"}, {{"=1+1|<b>", -1234.56789}, {"a\nb", nullptr}}};
  EXPECT_EQ(table.csv(), "name,value\n\"'=1+1|<b>\",-1234.56789\n\"a\nb\",\n");
  EXPECT_EQ(table.markdown(),
            "| name | value |\n| --- | ---: |\n| =1+1\\|\\<b\\> | -1,235 |\n| a b | – |\n");
}

}  // namespace
}  // namespace poise::report

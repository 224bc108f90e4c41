#include <rapidcheck.h>

#include <array>
#include <ctime>

#include "tabular/saved_table.hpp"
#include "tabular/time_column.hpp"

namespace poise::tabular {
namespace {

using Times = std::vector<std::int64_t>;

Times times_in(std::string_view text, const TimeOptions& options = {}) {
  TableReader table = test::saved_table(text);
  TimeColumn column(table, 0, options);
  Times times;
  while (table.next()) times.push_back(column.read(table).value_or(-1));
  return times;
}

TEST(Time, TheUsualSpellingsNameOneInstant) {
  for (const char* stamp :
       {"2024-01-31T21:05:01.25Z", "2024-01-31 21:05:01,250", "2024/01/31 21:05:01.250",
        "20240131T210501.25Z", "2024-02-01T02:35:01.25+05:30", "31.01.2024 21:05:01.25",
        "1/31/24 9:05:01.25 PM", "31/01/2024 21:05:01.25", "01-31-2024 21:05:01.25",
        "31-Jan-2024 21:05:01.25", "January 31, 2024 9:05:01.25 pm",
        "Wed, 31 Jan 2024 16:05:01.25 -0500", "Wed Jan 31 21:05:01.25 UTC 2024", "1706735101.25",
        "1706735101250", "1706735101250000", "1706735101250000000", "1.70673510125e9"}) {
    EXPECT_EQ(times_in(fmt::format("when;x\n{};1\n", stamp)), Times{1'706'735'101'250'000'000})
        << stamp;
  }
  EXPECT_EQ(times_in("when x\n1970-01-01 00:00:01 5\n"), Times{kSecondNs});
}

TEST(Time, AgreesWithTheCLibrarysCalendar) {
  EXPECT_TRUE(rc::check([] {
    const std::time_t seconds =
        *rc::gen::resize(100, rc::gen::inRange<std::time_t>(0, 4'000'000'000));
    std::tm parts{};
    std::array<char, 64> text{};
    std::strftime(text.data(), text.size(),
                  *rc::gen::element<const char*>("%F %T", "%d %b %Y %r", "%c"),
                  gmtime_r(&seconds, &parts));
    RC_ASSERT(times_in(fmt::format("when\n{}\n", text.data())) == Times{seconds * kSecondNs});
  }));
}

TEST(Time, NumbersStayExact) {
  EXPECT_EQ(times_in("t_s\n1706735101.000000001\n-0.0000000015\n"),
            (Times{1'706'735'101'000'000'001, -2}));
  EXPECT_EQ(times_in("t (min);x\n1,5;1\n;2\n"), (Times{90 * kSecondNs, -1}));
  EXPECT_EQ(times_in("t\n1.5\n", {.unit = "µs"}), Times{1500});
}

TEST(Time, TimesOfDayCrossMidnightButMayStepBack) {
  EXPECT_EQ(times_in("t\n23:59:59\n00:00:01\n23:59:58\n00:00:02\n"),
            (Times{kDayNs - kSecondNs, kDayNs + kSecondNs, kDayNs - 2 * kSecondNs,
                   kDayNs + 2 * kSecondNs}));
}

TEST(Time, WhatIsAmbiguousOrImpossibleIsRefused) {
  EXPECT_THAT([] { times_in("time\n12\n"); }, test::refuses("the unit of 'time' is not stated"));
  EXPECT_THAT([] { times_in("t\n01/02/1970 0:00\n"); }, test::refuses("--date-order"));
  EXPECT_EQ(times_in("t\n01/02/1970 0:00\n", {.date_order = "mdy"}), Times{kDayNs});
  EXPECT_THAT([] { times_in("t\n2023-02-28\n2023-02-29\n"); },
              test::refuses("line 3: '2023-02-29'"));
  EXPECT_THAT([] { times_in("t\n2023-02-28 10:00\n10:01\n"); }, test::refuses("like the first"));
  EXPECT_THAT([] { times_in("t_s\n1e30\n"); }, test::refuses("is the unit right"));
}

}  // namespace
}  // namespace poise::tabular

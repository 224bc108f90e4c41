#include <rapidcheck.h>

#include "support/csv_cell.hpp"
#include "tabular/saved_table.hpp"
#include "tabular/text.hpp"

namespace poise::tabular {
namespace {

using Numbers = std::vector<double>;
constexpr double kGap = -999;

Numbers numbers_in(std::string_view text) {
  TableReader table = test::saved_table(text);
  Numbers numbers;
  while (table.next()) {
    for (std::size_t i = 0; i < table.columns().size(); ++i)
      numbers.push_back(table.number(i).value_or(kGap));
  }
  return numbers;
}

TEST(Table, EveryWayOfSavingGivesTheSameColumnsAndNumbers) {
  for (const char* text : {
           "time_s,power_mw\n0.5,1200\n1.25,7\n",
           "\xEF\xBB\xBFTime (s),Power (mW)\r\n0.5,1200\r\n1.25,7",
           "TIME_S,POWER_MW\r0.5,1200\r1.25,7\r",
           "sep=;\ntime [s];power [mW]\n0,5;1.200\n1,25;7\n",
           "time_s\tpower_mw\n0.5\t1,200\n1.25\t7\n",
           "time_s | power_mw\n-------|---\n0.5 | 1200\n1.25 | 7\n",
           "  Time (s)   Power (mW)\n  0.5   1200\n 1.25      7\n",
           "time_s power_mw\n0,5 1200\n1,25 7\n",
           "\"time_s\",\"power_mw\"\n\"0,5\",\"1 200\"\n\"1,25\",\"7\"\n",
           "Bench log, day 2\nInterval,0.1\n\n# note\ntime_s,power_mw\n,\n0.5,1200\n\n1.25,7\n,\n",
           "# time_s,power_mw\n5e-1,1.2E+3\n+1.25,7\n",
           "Time,Power\ns,mW\n0.5,1200\n1.25,7\n",
           "time, power\n0.5 s, 1200 mW\n1.25 s, 7 mW\n",
           "timeSeconds,Power in milliwatts\n0.5,1200\ntimeSeconds,Power in milliwatts\n1.25,7\n",
       }) {
    SCOPED_TRACE(text);
    EXPECT_EQ(numbers_in(text), (Numbers{0.5, 1200, 1.25, 7}));
    const TableReader table = test::saved_table(text);
    EXPECT_EQ(table.find({"arrival", "time"}), 0);
    EXPECT_EQ(table.choose("POWER"), 1);
    EXPECT_EQ(table.unit(0) + " " + table.unit(1), "s mw");
  }
}

TEST(Table, NeedsNoHeader) {
  EXPECT_FALSE(test::saved_table("My meter\n1;2;3\n4;5;6\n").has_header());
  EXPECT_EQ(numbers_in("My meter\n1;2;3\n4;5;6\n"), (Numbers{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(numbers_in("1,\n3,4\n5,6\n"), (Numbers{1, kGap, 3, 4, 5, 6}));
  EXPECT_EQ(numbers_in(""), Numbers{});
}

TEST(Table, OneColumnMayHaveDecimalCommas) {
  EXPECT_EQ(numbers_in("time_s\n0,5\n1,25\n"), (Numbers{0.5, 1.25}));
}

TEST(Table, MissingCellsAreNotZero) {
  EXPECT_EQ(numbers_in("a1,b1\n1,[N/A]\n2\n3,NaN\n4,5\n"),
            (Numbers{1, kGap, 2, kGap, 3, kGap, 4, 5}));
}

TEST(Table, ARowThatStartsWithASpreadsheetErrorIsNoComment) {
  for (const std::string error : {"#DIV/0!", "#NAME?", "#REF!", "#WERT!", "#¡VALOR!", "#NV"}) {
    for (const char* layout : {"x,y\n1,2\n{0},3\n4,5\n", "x y\n1 2\n{0} 3\n4 5\n",
                               "x;y\n{0};{0}\n1;2\n4;5\n", "x\n{0}\n1\n2\n", "{0}\n1\n2\n"}) {
      const std::string text = fmt::format(fmt::runtime(layout), error);
      EXPECT_THAT([&] { numbers_in(text); }, test::refuses("'" + error + "'")) << text;
    }
  }
  EXPECT_EQ(numbers_in("x,y\n#N/A,#N/A\n1,2\n#n/a,3\n4,5\n"),
            (Numbers{kGap, kGap, 1, 2, kGap, 3, 4, 5}));
  EXPECT_EQ(numbers_in("#!\nx,y\n#NOTE! a new probe\n1,2\n#why?\n4,5\n"), (Numbers{1, 2, 4, 5}));
}

TEST(Table, ErrorsNameTheFileTheLineAndTheCause) {
  const auto reading = [](std::string text) {
    return [text = std::move(text)] { numbers_in(text); };
  };
  EXPECT_THAT(reading("x,y\n\n1,oops\n2,3\n4,5\n"), test::refuses("t.csv, line 3: 'oops' in 'y'"));
  EXPECT_THAT(reading("x,y\n1,2\n1,inf\n"), test::refuses("line 3: 'inf'"));
  EXPECT_THAT(reading("x,y\n1,2\n1,2,5\n"), test::refuses("line 3: 3 cells"));
  EXPECT_THAT(reading("x,y\n1,2 W\n1,2 mW\n"), test::refuses("not a number of w"));
  EXPECT_THAT(reading("x\ty\n1\t1,234\n"), test::refuses("decimals or thousands"));
  EXPECT_THAT(reading("x,y\n1,2\n1,\"2\n3,4\n"), test::refuses("line 3: a quote is never closed"));
  EXPECT_THAT(reading("x\n1\n" + std::string(2 << 20, '1')),
              test::refuses("line 3: the line is longer"));
  EXPECT_THAT(reading(std::string("\xFF\xFEx\0\n\0", 6)), test::refuses("not UTF-8"));
  EXPECT_THAT([] { return test::saved_table("time,power\n1,2\n").choose("powr"); },
              test::refuses("did you mean 'power'"));
}

TEST(Table, RowsSurviveTheBuffersEdges) {
  std::string text = "index,twice\n";
  Numbers expected;
  for (int i = 0; i < 60'000; ++i) {
    text += fmt::format("{},{}\r\n", i, 2 * i);
    expected.insert(expected.end(), {1.0 * i, 2.0 * i});
  }
  EXPECT_EQ(numbers_in(text), expected);
}

TEST(CsvCell, TextComesBackAndIsNeverAFormula) {
  EXPECT_EQ(csv_cell(" =1+1"), "\"' =1+1\"");
  EXPECT_EQ(csv_cell("plain"), "plain");
  EXPECT_TRUE(rc::check([] {
    const auto text =
        "a" + *rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab,;\"\n ="))) + "z";
    TableReader table = test::saved_table("n,text\n1,x\n2,y\n3,z\n4," + csv_cell(text) + "\n");
    for (int i = 0; i < 4; ++i) RC_ASSERT(table.next());
    RC_ASSERT(std::string(table.cell(1)) == text);
  }));
}

}  // namespace
}  // namespace poise::tabular

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "report/curves.hpp"
#include "report/motion/scene.hpp"
#include "report/table.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace poise::report {

struct Axis {
  std::string label;
  bool logarithmic = false;
  /// Names for the values 0, 1, 2 and so on, from the top.
  std::vector<std::string> categories;
  /// Values that the axis must reach.
  std::vector<double> reach;
};

struct Series {
  enum class Style {
    kLine,
    /// Thin and pale, to go behind a mean.
    kFaint,
    /// A line with a dot at each point.
    kDots,
    /// Each value holds until the next.
    kSteps,
    /// The same, painted down to 0.
    kHistogram,
    /// One point, with the series' name beside it.
    kLabelled,
    kTicks,
    /// Stacked, from the left: y is a category, and x a length.
    kBars,
  };

  std::string name;
  Style style = Style::kLine;
  /// A place in the page's palette.
  int colour = 0;
  Line line;
  /// The edges of a band around the line, if it has one.
  std::vector<double> low;
  std::vector<double> high;
};

/// A named upright line.
struct Mark {
  std::string label;
  double x;
};

struct Chart {
  std::string id;
  std::string title;
  std::string caption;
  Axis x;
  Axis y;
  std::vector<Series> series;
  std::vector<Mark> marks;
  /// It takes a whole row.
  bool wide = false;
};

/// A report, as data. web/page.js lays it out and sets every string as text, never as markup.
class Page {
 public:
  Page(std::string title, std::string subtitle);

  /// A sentence that sums the page up.
  void add_headline(std::string sentence);
  void add_figure(std::string label, std::string value);
  void warn(std::string warning) { warnings_.push_back(std::move(warning)); }

  /// What is added next goes under this heading. Whatever has no data is left out.
  void start_section(std::string heading);
  void add(Chart chart);
  void add(Table table);
  void add(const Film& film, std::string caption);
  void add_note(std::string note);

  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// One file, which loads nothing else.
  [[nodiscard]] std::string html() const;
  /// Adds table-ID.csv and table-ID.md to `files` for each table, and returns their paths.
  [[nodiscard]] std::vector<std::string> write_tables(const std::filesystem::path& folder,
                                                      FileSet& files) const;

 private:
  void add_item(Json item);

  Json document_;
  std::vector<std::string> warnings_;
  std::vector<Table> tables_;
};

}  // namespace poise::report

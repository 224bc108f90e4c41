#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/motion/scene.hpp"

namespace poise::report {

/// One picture for a terminal, in character cells.
class Screen {
 public:
  struct Style {
    bool ascii = false;
    bool colour = true;
  };

  Screen() = default;
  Screen(int columns, int rows, Style style);

  /// Each character must be one cell wide. What does not fit is cut off.
  void write(int column, int row, std::string_view text, Ink ink = Ink::kText);
  /// Fits the scene into these rows, at eight dots a cell.
  void draw(const Scene& scene, const Frame& frame, int first_row, int rows);

  /// The bytes that turn `shown` into this. They hold only what changed, so a slow link keeps up.
  [[nodiscard]] std::string changes_from(const Screen& shown) const;

 private:
  struct Cell {
    std::string glyph = " ";
    Ink ink = Ink::kText;
    bool operator==(const Cell&) const = default;
  };

  int columns_ = 0;
  int rows_ = 0;
  Style style_;
  std::vector<Cell> cells_;
};

}  // namespace poise::report

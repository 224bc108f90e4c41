#pragma once

#include <fstream>
#include <string_view>

#include "tabular/table_reader.hpp"
#include "testing.hpp"

namespace poise::test {

/// A reader of `text`, saved as t.csv.
inline tabular::TableReader saved_table(std::string_view text) {
  const ScratchDir dir;
  std::ofstream(dir / "t.csv") << text;
  return tabular::TableReader(tabular::LineReader(dir / "t.csv"));
}

}  // namespace poise::test

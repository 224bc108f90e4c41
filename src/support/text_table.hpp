#pragma once

#include <string>
#include <vector>

namespace poise {

/// Rows of text cells, the first being the header.
using TextTable = std::vector<std::vector<std::string>>;

/// Columns lined up for a terminal: the first `label_columns` to the left, the rest to the right.
std::string aligned_text(const TextTable& table, std::size_t label_columns = 1);

}  // namespace poise

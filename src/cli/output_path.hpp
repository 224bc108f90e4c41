#pragma once

#include <filesystem>
#include <string_view>

#include "support/error.hpp"
#include "support/folders.hpp"
#include "support/names.hpp"

namespace poise::cli {

/// Makes the folder for a file that will be replaced. Insisting on the file's ending keeps a slip,
/// such as a missing name before a list of inputs, from replacing data.
inline void prepare_output(std::string_view flag, const std::filesystem::path& path,
                           std::string_view ending) {
  if (lower_case(path.extension().string()) != ending || std::filesystem::is_directory(path)) {
    throw InputError("{} needs a file name that ends in {}, not '{}'", flag, ending, path.string());
  }
  if (path.has_parent_path()) make_folder(path.parent_path());
}

}  // namespace poise::cli

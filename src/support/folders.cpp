#include "support/folders.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/files.hpp"

namespace poise {

void make_folder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw InputError("cannot make the folder {}: {}", path.string(), error.message());
}

std::filesystem::path make_numbered_folder(const std::filesystem::path& stem) {
  make_folder(stem.parent_path());
  std::filesystem::path path = stem;
  for (int number = 2; std::filesystem::exists(path) || !std::filesystem::create_directory(path);
       ++number) {
    path = fmt::format("{}-{}", stem.string(), number);
  }
  return path;
}

void remove_drafts(const std::filesystem::path& folder) {
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (AtomicFile::is_draft(entry)) std::filesystem::remove(entry);
  }
}

bool holds_work(const std::filesystem::path& folder) {
  return std::ranges::any_of(std::filesystem::directory_iterator(folder), [](const auto& entry) {
    return !AtomicFile::is_draft(entry) && !(entry.is_regular_file() && entry.file_size() == 0);
  });
}

}  // namespace poise

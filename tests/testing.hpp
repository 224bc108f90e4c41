#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "support/error.hpp"

namespace poise::test {

inline const std::filesystem::path kSourceDir = POISE_SOURCE_DIR;

/// Reference data that is not ours to ship. Tests that need it skip where it is absent.
inline const std::filesystem::path kSharedDir = kSourceDir / ".." / "shared";

/// An empty folder that is removed with its contents.
class ScratchDir {
 public:
  ScratchDir() {
    std::string pattern = std::filesystem::temp_directory_path() / "poise-XXXXXX";
    path_ = mkdtemp(pattern.data());
  }
  ScratchDir(const ScratchDir&) = delete;
  ScratchDir& operator=(const ScratchDir&) = delete;
  ~ScratchDir() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// Matches a function that throws an InputError whose message holds `text`.
inline auto refuses(const std::string& text) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(text));
}

}  // namespace poise::test

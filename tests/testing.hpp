#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "support/error.hpp"
#include "support/scratch_folder.hpp"

namespace poise::test {

inline const std::filesystem::path kSourceDir = POISE_SOURCE_DIR;

/// Reference data that is not ours to ship. Tests that need it skip where it is absent.
inline const std::filesystem::path kSharedDir = kSourceDir / ".." / "shared";

using ScratchDir = ScratchFolder;

/// Matches a function that throws an InputError whose message holds `text`.
inline auto refuses(const std::string& text) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(text));
}

}  // namespace poise::test

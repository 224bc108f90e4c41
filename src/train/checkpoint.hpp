#pragma once

#include <filesystem>

#include "train/tensor.hpp"

namespace poise {

/// Replaces `path` atomically with all of the state, and a checksum of it.
void save_checkpoint(const std::filesystem::path& path, const StateLister& state);

/// Throws InputError if the file is damaged, or holds the state of other settings.
void load_checkpoint(const std::filesystem::path& path, const StateLister& state);

}  // namespace poise

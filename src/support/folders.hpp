#pragma once

#include <filesystem>

namespace poise {

/// Makes `stem`, or else `stem-2`, `stem-3` and so on: the first that did not exist.
std::filesystem::path make_numbered_folder(const std::filesystem::path& stem);

/// Makes the folder and its parents if need be. Throws InputError if it cannot.
void make_folder(const std::filesystem::path& path);

/// Removes the drafts that a killed process left. No other may be writing in the folder.
void remove_drafts(const std::filesystem::path& folder);

/// Whether the folder holds anything but drafts and empty files, which is work to be kept.
bool holds_work(const std::filesystem::path& folder);

}  // namespace poise

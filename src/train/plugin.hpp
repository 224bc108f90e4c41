#pragma once

#include <filesystem>
#include <string_view>

#include "train/supplied.hpp"

namespace poise {

/// Whether an environment's name is rather the path of a shared library.
bool names_a_plugin(std::string_view env);

/// Loads a library that follows <poise/plugin.h>, which runs its code. So only a path that the user
/// has just named may come here, never one from a stored file. Throws InputError if it is unfit.
Supplied load_plugin(const std::filesystem::path& path);

}  // namespace poise

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace poise::deploy::c {

/// The flash that the functions `entries` of NAME.c take, with all that they call, when the shell
/// command `compiler` links them alone. Throws InputError if that fails.
std::int64_t linked_size(const std::string& compiler, const std::string& name,
                         const std::string& header, const std::string& code,
                         const std::vector<std::string>& entries);

}  // namespace poise::deploy::c

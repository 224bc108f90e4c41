#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace poise {

/// ASCII lower case.
std::string lower_case(std::string_view text);

/// The position of `name` among `known`, in any letter case. Otherwise throws an InputError that
/// names the nearest: "unknown KIND 'name'; did you mean ...".
std::size_t find_name(std::string_view kind, std::string_view name,
                      std::span<const std::string_view> known);

}  // namespace poise

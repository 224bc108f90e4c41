#pragma once

#include <cstdint>

#include "support/json.hpp"

namespace poise {

/// A whole number from 0 to `most`; anything else throws Json::type_error. The library's own
/// conversion would take 2.5 or 1e300 as well.
template <class AnyJson>
std::int64_t count_in(const AnyJson& value, std::int64_t most = INT64_MAX) {
  const bool fits = value.is_number_integer() &&
                    value.template get<std::uint64_t>() <= static_cast<std::uint64_t>(most);
  return fits ? value.template get<std::int64_t>() : AnyJson().template get<std::int64_t>();
}

}  // namespace poise

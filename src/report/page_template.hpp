#pragma once

#include <string_view>

namespace poise::report {

/// The files under web/ and the chart library, as one page with a gap for its data.
std::string_view page_before_data();
std::string_view page_after_data();

}  // namespace poise::report

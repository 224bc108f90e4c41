#pragma once

#include <array>
#include <string_view>

namespace poise {

/// The form of a policy's weights. All but the first compute with integers alone.
enum class Precision { kF32, kInt16, kInt8, kBinary };
inline constexpr std::array<std::string_view, 4> kPrecisionNames = {"f32", "int16", "int8",
                                                                    "binary"};

constexpr std::string_view name_of(Precision precision) {
  return kPrecisionNames[static_cast<int>(precision)];
}

constexpr int bits_of(Precision precision) {
  return std::array{32, 16, 8, 1}[static_cast<int>(precision)];
}

}  // namespace poise

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "poise/core/math.hpp"
#include "poise/core/state.hpp"

namespace poise {

/// An f32 policy file where it lies in memory, as in a microcontroller's flash. It reads the
/// compact header that Poise and the safetensors library write.
class StoredPolicy {
 public:
  constexpr explicit StoredPolicy(std::string_view file) {
    if (file.size() < kLengthBytes) return;
    std::array<char, kLengthBytes> bytes{};
    std::copy_n(file.data(), kLengthBytes, bytes.data());
    const auto length = std::bit_cast<std::uint64_t>(bytes);
    if (length > file.size() - kLengthBytes) return;
    header_ = {file.data() + kLengthBytes, static_cast<std::size_t>(length)};
    data_ = {header_.end(), file.end()};
  }

  /// Fills a QNetwork or QTable that has been reset. Returns false, and changes nothing, unless
  /// the file has as many finite weights in each layer. The caller answers for the activation.
  template <class Function>
  [[nodiscard]] constexpr bool load_into(Function& function) const {
    bool fits = true;
    std::size_t bytes = 0;
    auto check = [&](const StateName& name, const Strided<float>& view) {
      const std::string_view stored = find(name);
      fits = fits && stored.size() == view.rows * view.columns * sizeof(float);
      for (std::size_t i = 0; i < stored.size() / sizeof(float); ++i) {
        fits = fits && math::is_finite(float_at(stored, i));
      }
      bytes += stored.size();
    };
    function.visit_state(check);
    if (!fits || bytes != data_.size()) return false;

    auto fill = [&](const StateName& name, const Strided<float>& view) {
      const std::string_view stored = find(name);
      for (std::size_t i = 0; i < view.rows * view.columns; ++i) {
        view.data[i / view.columns * view.row_stride + i % view.columns * view.column_stride] =
            float_at(stored, i);
      }
    };
    function.visit_state(fill);
    return true;
  }

 private:
  static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");
  static constexpr std::size_t kLengthBytes = 8;

  static constexpr float float_at(std::string_view stored, std::size_t index) {
    std::array<char, sizeof(float)> bytes{};
    std::copy_n(stored.data() + index * sizeof(float), sizeof(float), bytes.data());
    return std::bit_cast<float>(bytes);
  }

  /// Drops `text` up to the end of the first `mark`, or all of it if there is none.
  static constexpr void pass(std::string_view& text, std::string_view mark) {
    const std::size_t at = text.find(mark);
    text.remove_prefix(at == std::string_view::npos ? text.size() : at + mark.size());
  }

  static constexpr std::size_t take_number(std::string_view& text) {
    std::size_t number = 0;
    for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1)) {
      number = number * 10 + static_cast<std::size_t>(text[0] - '0');
    }
    return number;
  }

  /// A tensor's bytes, or none.
  [[nodiscard]] constexpr std::string_view find(const StateName& name) const {
    // A layer's index is one digit.
    const char index[] = {'.', static_cast<char>('0' + name.index), '\0'};
    std::array<char, 48> key{};
    char* key_end = key.data();
    for (const std::string_view part :
         {"\"", name.group, name.index < 0 ? "" : index, ".", name.field, R"(":{"dtype":"F32")"}) {
      key_end = std::copy(part.begin(), part.end(), key_end);
    }
    std::string_view text = header_;
    pass(text, {key.data(), key_end});
    pass(text, R"("data_offsets":[)");
    const std::size_t begin = take_number(text);
    pass(text, ",");
    const std::size_t end = take_number(text);
    if (begin > end || end > data_.size()) return {};
    return {data_.data() + begin, end - begin};
  }

  std::string_view header_;
  std::string_view data_;
};

}  // namespace poise

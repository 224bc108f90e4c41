#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "poise/core/math.hpp"
#include "poise/core/state.hpp"

namespace poise {

/// What came of StoredPolicy::load_into. It converts to whether the policy was loaded.
struct LoadResult {
  /// Why it was not, as a sentence; otherwise null.
  const char* refusal = nullptr;
  /// Where the refusal is of a size, the two counts that differ; otherwise 0.
  std::size_t in_file = 0;
  std::size_t in_learner = 0;

  constexpr operator bool() const { return refusal == nullptr; }
};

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

  /// Fills a QNetwork or QTable that has been reset. It refuses, and changes nothing, unless the
  /// file has as many finite weights in each layer. The caller answers for the activation.
  template <class Function>
  [[nodiscard]] constexpr LoadResult load_into(Function& function) const {
    if (!header_.starts_with('{')) {
      return {"The file is no policy, or is cut short."};
    }
    if (header_.find(R"("dtype":"I)") != std::string_view::npos) {
      return {"The file holds integers. Use the run's f32 policy.safetensors."};
    }
    LoadResult result;
    std::size_t bytes = 0;
    auto check = [&](const StateName& name, const Strided<float>& view) {
      if (result) result = check_tensor(name, view.rows * view.columns, bytes == 0);
      bytes += view.rows * view.columns * sizeof(float);
    };
    function.visit_state(check);
    if (!result) return result;
    if (bytes != data_.size())
      return {"The file has more layers than the learner, or other bytes."};

    auto fill = [&](const StateName& name, const Strided<float>& view) {
      const std::string_view stored = find(name).value_or("");
      for (std::size_t i = 0; i < view.rows * view.columns; ++i) {
        view.data[i / view.columns * view.row_stride + i % view.columns * view.column_stride] =
            float_at(stored, i);
      }
    };
    function.visit_state(fill);
    return result;
  }

 private:
  static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");
  static constexpr std::size_t kLengthBytes = 8;

  [[nodiscard]] constexpr LoadResult check_tensor(const StateName& name, std::size_t count,
                                                  bool first) const {
    const std::optional<std::string_view> stored = find(name);
    if (!stored) {
      return {first ? "One of the file and the learner is a table, and the other a network."
                    : "The file has fewer layers than the learner."};
    }
    if (stored->empty()) return {"The file is cut short."};
    if (stored->size() != count * sizeof(float)) {
      const std::string_view group = name.group;
      return {group == "input"   ? "The file and the learner have different numbers of inputs. A "
                                   "learner needs one range more for each past action."
              : group == "table" ? "The tables differ in their inputs, buckets, tilings or actions."
                                 : "A layer's weights differ in number: compare the hidden layers "
                                   "and the actions.",
              stored->size() / sizeof(float), count};
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (!math::is_finite(float_at(*stored, i))) return {"A weight is NaN or infinite."};
    }
    return {};
  }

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

  /// A tensor's bytes, which are empty if they lie outside the file, or nothing if it has none
  /// such.
  [[nodiscard]] constexpr std::optional<std::string_view> find(const StateName& name) const {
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
    if (text.empty()) return std::nullopt;
    pass(text, R"("data_offsets":[)");
    const std::size_t begin = take_number(text);
    pass(text, ",");
    const std::size_t end = take_number(text);
    if (begin > end || end > data_.size()) return std::string_view();
    return std::string_view(data_.data() + begin, end - begin);
  }

  std::string_view header_;
  std::string_view data_;
};

}  // namespace poise

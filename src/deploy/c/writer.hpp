#pragma once

#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "deploy/subject.hpp"

namespace poise::deploy::c {

/// A C literal that reads back as the same value.
std::string literal(float value);
std::string literal(std::int64_t value);
inline std::string literal(std::int32_t value) { return literal(std::int64_t{value}); }

/// `items` with commas between, in indented lines.
std::string wrapped(const std::vector<std::string>& items);

/// Builds one C file from patterns, and keeps account of its memory.
class Writer {
 public:
  /// Sets $name, $NAME, $sum (the type of a sum and of a reading), $observations and $inputs.
  explicit Writer(const Subject& subject);

  void set(const std::string& key, std::string value) { values_[key] = std::move(value); }
  void set(const std::string& key, std::int64_t value) { set(key, literal(value)); }

  /// The pattern with each $key, of letters alone, replaced by its value. `@` stands for `$name_`.
  [[nodiscard]] std::string filled(std::string_view pattern) const;
  void write(std::string_view pattern) { code += filled(pattern); }

  /// Defines the constant array @`name`, whose elements are `element_bytes` of `type`.
  template <class Values>
  void array(std::string_view type, int element_bytes, const std::string& name,
             const Values& values) {
    std::vector<std::string> items;
    items.reserve(std::size(values));
    for (const auto value : values) items.push_back(literal(value));
    define_array(type, element_bytes, name, items);
  }

  /// The same for weights of `bits` bits. Single bits are packed, the first into the lowest.
  /// Returns the elements' type.
  template <class Weight>
  std::string weights(const std::string& name, const std::vector<Weight>& values, int bits) {
    std::string type = bits == 32 ? "float" : bits == 1 ? "uint8_t" : "int" + literal(bits) + "_t";
    if (bits > 1) {
      array(type, bits / 8, name, values);
      return type;
    }
    std::vector<int> bytes((values.size() + 7) / 8);
    for (std::size_t i = 0; i < values.size(); ++i)
      bytes[i / 8] |= (values[i] > 0 ? 1 : 0) << i % 8;
    array(type, 1, name, bytes);
    return type;
  }

  std::string constants;
  std::string code;
  /// The sum of every constant array's sizeof, in C, and its value.
  std::string constant_sizes = "0";
  std::int64_t constant_bytes = 0;
  /// Of the arrays on the stack.
  std::int64_t scratch_bytes = 0;
  /// The most that the code so far compiles to for a Cortex-M; see Footprint.
  std::int64_t code_bytes = 0;

 private:
  void define_array(std::string_view type, int element_bytes, const std::string& name,
                    const std::vector<std::string>& items);

  std::map<std::string, std::string, std::less<>> values_;
};

/// Each writes `static int @decide(const $sum *inputs)` and all that it needs.
void write_decision(Writer& writer, const FloatPolicy& policy);
void write_decision(Writer& writer, const IntegerPolicy& policy);

}  // namespace poise::deploy::c

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace poise::deploy::onnx {

/// As onnx.proto numbers them in TensorProto.DataType.
enum class Type { kFloat = 1, kInt8 = 3, kInt16 = 5, kInt32 = 6, kInt64 = 7 };

template <class T>
constexpr Type kTypeOf = std::is_same_v<T, float> ? Type::kFloat
                         : sizeof(T) == 1         ? Type::kInt8
                         : sizeof(T) == 2         ? Type::kInt16
                         : sizeof(T) == 4         ? Type::kInt32
                                                  : Type::kInt64;

using Shape = std::vector<std::int64_t>;
/// A tensor in a graph, by its name.
using Value = std::string;

/// Builds an ONNX model of operator set 13. The first dimension of its inputs and outputs is the
/// batch, of any size.
class Graph {
 public:
  Value input(const std::string& name, std::int64_t columns);
  void output(const std::string& name, const Value& value, Type type, const Shape& after_batch);

  template <class T>
  Value constant(const std::vector<T>& values, const Shape& shape) {
    return raw_constant(kTypeOf<T>, shape,
                        {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
  }
  template <class T>
  Value list(const std::vector<T>& values) {
    return constant(values, {std::ssize(values)});
  }
  template <class T>
  Value scalar(T value) {
    return constant(std::vector{value}, {});
  }

  using Attributes = std::map<std::string, std::int64_t>;
  Value node(std::string_view op, const std::vector<Value>& inputs,
             const Attributes& attributes = {});
  Value cast(const Value& value, Type type) {
    return node("Cast", {value}, {{"to", static_cast<int>(type)}});
  }

  /// The file's bytes.
  [[nodiscard]] std::string model(const std::string& name,
                                  const std::map<std::string, std::string>& metadata) const;

 private:
  Value raw_constant(Type type, const Shape& shape, std::string_view bytes);
  void add_node(std::string_view op, const std::vector<Value>& inputs, const Attributes& attributes,
                const Value& output);
  void declare(int field, const std::string& name, Type type, const Shape& after_batch);

  /// The fields of a GraphProto so far.
  std::string fields_;
  int values_ = 0;
};

}  // namespace poise::deploy::onnx

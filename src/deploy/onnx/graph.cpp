#include "deploy/onnx/graph.hpp"

#include <fmt/core.h>

#include <protozero/pbf_writer.hpp>

namespace poise::deploy::onnx {
namespace {

using protozero::pbf_writer;

// The fields of onnx.proto's messages. Their numbers never change.
struct ModelField {
  enum {
    kIrVersion = 1,
    kProducer = 2,
    kProducerVersion = 3,
    kGraph = 7,
    kOpset = 8,
    kMetadata = 14
  };
};
struct GraphField {
  enum { kNode = 1, kName = 2, kInitializer = 5, kInput = 11, kOutput = 12 };
};
struct NodeField {
  enum { kInput = 1, kOutput = 2, kOpType = 4, kAttribute = 5 };
};
struct AttributeField {
  enum { kName = 1, kInteger = 3, kType = 20 };
};
struct TensorField {
  enum { kDims = 1, kDataType = 2, kName = 8, kRawData = 9 };
};
struct ValueField {
  enum { kName = 1, kType = 2, kTensorType = 1, kElementType = 1, kShape = 2 };
  enum { kDim = 1, kDimValue = 1, kDimName = 2 };
};
struct EntryField {
  enum { kKey = 1, kValue = 2 };
};

constexpr int kIntegerAttribute = 2;
constexpr int kIrVersion = 7;
constexpr int kOpset = 13;

}  // namespace

void Graph::declare(int field, const std::string& name, Type type, const Shape& after_batch) {
  pbf_writer graph(fields_);
  pbf_writer value(graph, field);
  value.add_string(ValueField::kName, name);
  pbf_writer any_type(value, ValueField::kType);
  pbf_writer tensor(any_type, ValueField::kTensorType);
  tensor.add_int32(ValueField::kElementType, static_cast<int>(type));
  pbf_writer shape(tensor, ValueField::kShape);
  pbf_writer(shape, ValueField::kDim).add_string(ValueField::kDimName, "batch");
  for (const std::int64_t size : after_batch) {
    pbf_writer(shape, ValueField::kDim).add_int64(ValueField::kDimValue, size);
  }
}

Value Graph::input(const std::string& name, std::int64_t columns) {
  declare(GraphField::kInput, name, Type::kFloat, {columns});
  return name;
}

void Graph::output(const std::string& name, const Value& value, Type type,
                   const Shape& after_batch) {
  add_node("Identity", {value}, {}, name);
  declare(GraphField::kOutput, name, type, after_batch);
}

Value Graph::raw_constant(Type type, const Shape& shape, std::string_view bytes) {
  Value name = fmt::format("constant_{}", values_++);
  pbf_writer graph(fields_);
  pbf_writer tensor(graph, GraphField::kInitializer);
  for (const std::int64_t size : shape) tensor.add_int64(TensorField::kDims, size);
  tensor.add_int32(TensorField::kDataType, static_cast<int>(type));
  tensor.add_string(TensorField::kName, name);
  tensor.add_bytes(TensorField::kRawData, bytes.data(), bytes.size());
  return name;
}

void Graph::add_node(std::string_view op, const std::vector<Value>& inputs,
                     const Attributes& attributes, const Value& output) {
  pbf_writer graph(fields_);
  pbf_writer node(graph, GraphField::kNode);
  for (const Value& input : inputs) node.add_string(NodeField::kInput, input);
  node.add_string(NodeField::kOutput, output);
  node.add_string(NodeField::kOpType, op.data(), op.size());
  for (const auto& [name, value] : attributes) {
    pbf_writer attribute(node, NodeField::kAttribute);
    attribute.add_string(AttributeField::kName, name);
    attribute.add_int64(AttributeField::kInteger, value);
    attribute.add_enum(AttributeField::kType, kIntegerAttribute);
  }
}

Value Graph::node(std::string_view op, const std::vector<Value>& inputs,
                  const Attributes& attributes) {
  Value name = fmt::format("{}_{}", op, values_++);
  add_node(op, inputs, attributes, name);
  return name;
}

std::string Graph::model(const std::string& name,
                         const std::map<std::string, std::string>& metadata) const {
  std::string graph = fields_;
  pbf_writer(graph).add_string(GraphField::kName, name);
  std::string bytes;
  pbf_writer model(bytes);
  model.add_int64(ModelField::kIrVersion, kIrVersion);
  model.add_string(ModelField::kProducer, "poise");
  model.add_string(ModelField::kProducerVersion, POISE_VERSION);
  model.add_message(ModelField::kGraph, graph);
  // The key is the domain, and the default one is empty.
  pbf_writer(model, ModelField::kOpset).add_int64(EntryField::kValue, kOpset);
  for (const auto& [key, value] : metadata) {
    pbf_writer entry(model, ModelField::kMetadata);
    entry.add_string(EntryField::kKey, key);
    entry.add_string(EntryField::kValue, value);
  }
  return bytes;
}

}  // namespace poise::deploy::onnx

#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "train/tensor.hpp"

namespace poise {

using Metadata = std::map<std::string, std::string>;

/// Hands a safetensors file to `write`, piece by piece, without copying the tensors first.
void write_safetensors(std::vector<Tensor> tensors, const Metadata& metadata,
                       const std::function<void(std::string_view)>& write);

/// A safetensors file in memory. Every fault in it is an InputError that names `origin`.
class SafetensorsFile {
 public:
  SafetensorsFile(std::string bytes, std::string origin);

  [[nodiscard]] const std::string& origin() const { return origin_; }

  /// Checks the metadata's "format" and that its "version" is `version`.
  void expect_format(std::string_view format, int version) const;
  [[nodiscard]] bool has_metadata(const std::string& key) const { return metadata_.contains(key); }
  [[nodiscard]] const std::string& metadata(const std::string& key) const;

  [[nodiscard]] std::size_t tensor_count() const { return entries_.size(); }
  [[nodiscard]] bool has(const std::string& name) const { return entries_.contains(name); }
  [[nodiscard]] std::string_view bytes_of(const std::string& name) const;

  /// Checks that the file has a tensor of this name, type and shape.
  void check(const Tensor& tensor) const;
  /// Checks it, and copies it into the memory that `tensor` refers to.
  void load(const Tensor& tensor) const;

 private:
  struct Entry {
    std::string dtype;
    std::vector<std::size_t> shape;
    std::size_t begin;
    std::size_t end;
  };

  [[nodiscard]] const Entry& entry(const std::string& name) const;

  std::string bytes_;
  std::string origin_;
  Metadata metadata_;
  std::map<std::string, Entry> entries_;
};

}  // namespace poise

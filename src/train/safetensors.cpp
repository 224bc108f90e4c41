#include "train/safetensors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "support/error.hpp"
#include "support/json_count.hpp"

namespace poise {

// The file is an 8-byte length, that much JSON, and the tensors' bytes with no gaps.
static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

void write_safetensors(std::vector<Tensor> tensors, const Metadata& metadata,
                       const std::function<void(std::string_view)>& write) {
  // With the widest elements first and a padded header, each tensor is aligned for its type.
  std::ranges::stable_sort(tensors, std::greater{}, &Tensor::element_bytes);
  Json header = {{"__metadata__", metadata}};
  std::size_t offset = 0;
  for (const Tensor& tensor : tensors) {
    header[tensor.name] = {{"dtype", tensor.dtype},
                           {"shape", tensor.shape()},
                           {"data_offsets", {offset, offset + tensor.bytes()}}};
    offset += tensor.bytes();
  }
  std::string text = header.dump();
  text.append(-text.size() % 8, ' ');
  const std::uint64_t length = text.size();
  write({reinterpret_cast<const char*>(&length), sizeof length});
  write(text);
  for (const Tensor& tensor : tensors) {
    tensor.for_each_stretch([&](const char* start, std::size_t bytes) { write({start, bytes}); });
  }
}

SafetensorsFile::SafetensorsFile(std::string bytes, std::string origin)
    : bytes_(std::move(bytes)), origin_(std::move(origin)) {
  constexpr std::uint64_t kMaxHeaderBytes = 1 << 20;
  std::uint64_t length = 0;
  std::memcpy(&length, bytes_.data(), std::min(sizeof length, bytes_.size()));
  if (length > kMaxHeaderBytes) throw InputError("{} is not a safetensors file", origin_);
  const std::size_t data_start = sizeof length + length;
  if (data_start > bytes_.size()) throw InputError("{} is truncated", origin_);

  try {
    // Json keeps keys in order, by searches and recursive copies that a damaged header could abuse.
    const auto header =
        nlohmann::json::parse(std::string_view(bytes_).substr(sizeof length, length));
    for (const auto& [name, fields] : header.items()) {
      if (name == "__metadata__") {
        metadata_ = fields.get<Metadata>();
        continue;
      }
      const std::size_t begin = count_in(fields.at("data_offsets").at(0));
      const std::size_t end = count_in(fields.at("data_offsets").at(1));
      if (begin > end || end > bytes_.size() - data_start) {
        throw InputError("{} is truncated", origin_);
      }
      std::vector<std::size_t> shape;
      for (const auto& length_of_axis : fields.at("shape"))
        shape.push_back(count_in(length_of_axis));
      entries_[name] = {fields.at("dtype"), std::move(shape), data_start + begin, data_start + end};
    }
  } catch (const Json::exception&) {
    throw InputError("{} is not a safetensors file: its header is damaged", origin_);
  }
}

void SafetensorsFile::expect_format(std::string_view format, int version) const {
  const auto found = metadata_.find("format");
  if (found == metadata_.end() || found->second != format) {
    throw InputError("{} is not a {} file", origin_, format);
  }
  if (metadata("version") != std::to_string(version)) {
    throw InputError("{} is in version {} of its format, and this Poise reads version {}", origin_,
                     metadata("version"), version);
  }
}

const std::string& SafetensorsFile::metadata(const std::string& key) const {
  const auto found = metadata_.find(key);
  if (found == metadata_.end()) throw InputError("{} lacks the metadata '{}'", origin_, key);
  return found->second;
}

const SafetensorsFile::Entry& SafetensorsFile::entry(const std::string& name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) throw InputError("{} lacks the tensor '{}'", origin_, name);
  return found->second;
}

std::string_view SafetensorsFile::bytes_of(const std::string& name) const {
  const Entry& stored = entry(name);
  return std::string_view(bytes_).substr(stored.begin, stored.end - stored.begin);
}

void SafetensorsFile::check(const Tensor& tensor) const {
  const Entry& stored = entry(tensor.name);
  if (stored.dtype != tensor.dtype || stored.shape != tensor.shape() ||
      stored.end - stored.begin != tensor.bytes()) {
    throw InputError("{} does not match the settings: '{}' is {} [{}], where {} [{}] is needed",
                     origin_, tensor.name, stored.dtype, fmt::join(stored.shape, ", "),
                     tensor.dtype, fmt::join(tensor.shape(), ", "));
  }
}

void SafetensorsFile::load(const Tensor& tensor) const {
  check(tensor);
  const char* from = bytes_of(tensor.name).data();
  tensor.for_each_stretch([&](char* start, std::size_t bytes) {
    std::copy_n(from, bytes, start);
    from += bytes;
  });
}

}  // namespace poise

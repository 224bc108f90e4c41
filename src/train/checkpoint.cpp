#include "train/checkpoint.hpp"

#include <zlib.h>

#include "support/error.hpp"
#include "support/files.hpp"
#include "train/memory.hpp"
#include "train/safetensors.hpp"

namespace poise {
namespace {

constexpr const char* kCheckpointFormat = "poise-checkpoint";
constexpr int kCheckpointVersion = 1;

std::uint32_t extend_crc(std::uint32_t crc, std::string_view bytes) {
  if (bytes.empty()) return crc;
  return static_cast<std::uint32_t>(
      crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace

// The last tensor is the CRC-32 of every byte before it, so that one pass writes the file.
void save_checkpoint(const std::filesystem::path& path, const StateLister& state) {
  std::uint32_t crc = 0;
  const std::vector<Tensor> tensors = tensors_of([&](TensorVisitor& visit) {
    state(visit);
    visit({"file", "crc32"}, vector_of(reinterpret_cast<std::uint8_t*>(&crc), sizeof crc));
  });
  AtomicFile file(path);
  write_safetensors(
      tensors, {{"format", kCheckpointFormat}, {"version", std::to_string(kCheckpointVersion)}},
      [&](std::string_view piece) {
        file.write(piece);
        crc = extend_crc(crc, piece);
      });
  file.commit();
}

void load_checkpoint(const std::filesystem::path& path, const StateLister& state) {
  std::string bytes = read_file(path, memory_limit());
  const std::size_t covered = bytes.size() - std::min(bytes.size(), sizeof(std::uint32_t));
  const std::uint32_t crc = extend_crc(0, std::string_view(bytes).substr(0, covered));

  const SafetensorsFile file(std::move(bytes), path.string());
  file.expect_format(kCheckpointFormat, kCheckpointVersion);
  if (file.bytes_of("file.crc32") !=
      std::string_view(reinterpret_cast<const char*>(&crc), sizeof crc)) {
    throw InputError("{} is damaged: its checksum is wrong", path.string());
  }
  TensorVisitor load([&](const Tensor& tensor) {
    // Before rig.angle_offset_rad it was always 0, as the new episode has it.
    if (tensor.name == "env.angle_offset" && !file.has(tensor.name)) return;
    file.load(tensor);
    // The trainer allocates this many before it asks for the tensor that they are for.
    if (tensor.name == "best.policy_bytes" &&
        *reinterpret_cast<const std::uint64_t*>(tensor.layout.data) > covered) {
      throw InputError("{} is damaged: its best policy is larger than the file", path.string());
    }
  });
  state(load);
}

}  // namespace poise

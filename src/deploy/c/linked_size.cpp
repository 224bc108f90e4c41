#include "deploy/c/linked_size.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/scratch_folder.hpp"

namespace poise::deploy::c {
namespace {

template <class Record>
Record record_at(std::string_view image, std::size_t offset) {
  if (offset > image.size() || image.size() - offset < sizeof(Record)) {
    throw InputError("--cc wrote a truncated ELF file");
  }
  Record record;
  std::memcpy(&record, image.data() + offset, sizeof record);
  return record;
}

template <class Header, class Section>
std::int64_t loaded_bytes(std::string_view image) {
  const auto header = record_at<Header>(image, 0);
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    const auto section = record_at<Section>(image, header.e_shoff + i * sizeof(Section));
    if (section.sh_type == SHT_PROGBITS && (section.sh_flags & SHF_ALLOC) != 0) {
      bytes += static_cast<std::int64_t>(section.sh_size);
    }
  }
  return bytes;
}

std::string shell_word(const std::filesystem::path& path) {
  std::string word = "'";
  for (const char letter : path.string()) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + '\'';
}

}  // namespace

std::int64_t linked_size(const std::string& compiler, const std::string& name,
                         const std::string& header, const std::string& code,
                         const std::vector<std::string>& entries) {
  constexpr std::size_t kMaxBytes = 1 << 30;
  const ScratchFolder folder;
  write_file(folder / (name + ".h"), header);
  write_file(folder / (name + ".c"), code);
  const std::string command = fmt::format(
      "({} {} -o {} -ffunction-sections -fdata-sections -static -nostdlib -lgcc "
      "-Wl,--gc-sections,-e,{},-u,{}) >{} 2>&1",
      compiler, shell_word(folder / (name + ".c")), shell_word(folder / "image"), entries.front(),
      entries.back(), shell_word(folder / "log"));
  if (std::system(command.c_str()) != 0 || !std::filesystem::exists(folder / "image")) {
    const std::string log =
        std::filesystem::exists(folder / "log") ? read_file(folder / "log", kMaxBytes) : "";
    throw InputError("--cc could not link the export: {}", log.substr(0, log.find('\n')));
  }
  const std::string image = read_file(folder / "image", kMaxBytes);
  if (!image.starts_with(ELFMAG) || image.size() < EI_NIDENT || image[EI_DATA] != ELFDATA2LSB) {
    throw InputError("--cc must write a little-endian ELF file");
  }
  return image[EI_CLASS] == ELFCLASS32 ? loaded_bytes<Elf32_Ehdr, Elf32_Shdr>(image)
                                       : loaded_bytes<Elf64_Ehdr, Elf64_Shdr>(image);
}

}  // namespace poise::deploy::c

// libFuzzer's entry points. POISE_FUZZ names the target; scripts/fuzz runs each in turn.
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <map>
#include <random>

#include "support/error.hpp"
#include "support/scratch_folder.hpp"
#include "target.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace poise::fuzz {
namespace {

Target under_test;

const std::map<std::string, Target (*)()>& targets() {
  static const std::map<std::string, Target (*)()> kTargets = {
      {"table", table_target},
      {"log", log_target},
      {"trace", trace_target},
      {"device", device_target},
      {"policy", policy_target},
      {"checkpoint", checkpoint_target},
      {"run", run_target},
      {"sweep", sweep_target},
      {"governor-settings", governor_settings_target},
      {"governor-state", governor_state_target},
      {"sense", sense_target},
      {"serial", serial_target},
      {"rig-file", rig_file_target},
      {"drive-log", drive_log_target},
      {"settings", settings_target}};
  return kTargets;
}

/// Swaps a number or a null for an awkward value, which changes to single bytes seldom spell.
void swap_value(std::string& text, std::minstd_rand& random) {
  constexpr std::array kValues = {"0",
                                  "-1",
                                  "1",
                                  "2",
                                  "0.5",
                                  "1e-320",
                                  "1e-30",
                                  "1e9",
                                  "1e18",
                                  "1e38",
                                  "1e308",
                                  "-1e308",
                                  "65536",
                                  "2147483647",
                                  "4294967296",
                                  "9223372036854775807",
                                  "-9223372036854775808",
                                  "18446744073709551615",
                                  "nan",
                                  "inf",
                                  "null",
                                  "true",
                                  "\"x\"",
                                  "[]",
                                  "{}",
                                  ""};
  constexpr std::string_view kNumeral = "0123456789.-";
  std::size_t begin = random() % (text.size() + 1);
  begin = std::min(text.find_first_of(kNumeral.substr(0, 10), begin), text.find("null", begin));
  if (begin == text.npos) return;
  const bool null = text[begin] == 'n';
  const std::size_t end = null ? begin + 4 : text.find_first_not_of(kNumeral, begin);
  if (!null) begin = text.find_last_not_of(kNumeral, begin) + 1;
  text.replace(begin, end - begin, kValues[random() % kValues.size()]);
}

}  // namespace

std::string sample(const std::filesystem::path& name) {
  return read_file(POISE_SOURCE_DIR / name, 1 << 20);
}

const std::filesystem::path& scratch() {
  static const ScratchFolder kFolder;
  return kFolder.path();
}

std::filesystem::path saved(std::string_view bytes, const std::filesystem::path& name) {
  std::ofstream(scratch() / name) << bytes;
  return scratch() / name;
}

std::size_t take_choice(std::string_view& input, std::size_t count) {
  if (input.empty()) return 0;
  const auto first = static_cast<std::uint8_t>(input[0]);
  input.remove_prefix(1);
  return first % count;
}

std::string with_choice(std::size_t choice, std::string_view input) {
  return static_cast<char>(choice) + std::string(input);
}

std::string resealed(std::string bytes) {
  if (bytes.size() < sizeof(std::uint32_t)) return bytes;
  const std::size_t covered = bytes.size() - sizeof(std::uint32_t);
  const auto crc =
      static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), covered));
  std::memcpy(&bytes[covered], &crc, sizeof crc);
  return bytes;
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these.

/// With no target, lists them. If the last argument is a folder, the seeds go into it.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const char* const name = std::getenv("POISE_FUZZ");
  if (name == nullptr) {
    for (const auto& known : targets()) fmt::print("{}\n", known.first);
    std::exit(0);
  }
  under_test = targets().at(name)();
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  for (std::size_t i = 0; is_directory(corpus) && i < under_test.seeds.size(); ++i) {
    under_test.read(under_test.seeds[i]);  // A seed that is refused would lead nowhere.
    std::ofstream(corpus / fmt::format("seed-{}", i)) << under_test.seeds[i];
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    under_test.read({data, size});
  } catch (const InputError&) {
    // The one right way to fail.
  }
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  std::minstd_rand random(seed);
  if (random() % 2 == 0) return LLVMFuzzerMutate(data, size, room);
  std::string text(data, data + size);
  swap_value(text, random);
  return text.copy(reinterpret_cast<char*>(data), room);
}

// NOLINTEND(readability-identifier-naming)

}  // namespace poise::fuzz

#pragma once

#include <fmt/format.h>
#include <scsi/sg.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace poise::govern::test {

using Bytes = std::vector<std::uint8_t>;

/// Writes in place, so that whoever has the file open sees the change.
inline void put(const std::filesystem::path& path, const std::string& line) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path) << line << '\n';
}

/// A stat file of sysfs. Its fields count from 1, as in the kernel's documents.
class FakeStat {
 public:
  static constexpr int kReads = 1, kSectorsRead = 3, kWrites = 5, kInFlight = 9, kDiscards = 12,
                       kFlushes = 16;

  FakeStat(const std::filesystem::path& path, int fields) : values_(fields) {
    put(path, "");
    file_.open(path);
    set(kReads, 0);
  }

  void set(int field, std::uint64_t value) {
    values_.at(field - 1) = value;
    file_.seekp(0) << fmt::format("{:20}\n", fmt::join(values_, " ")) << std::flush;
  }
  void add(int field, std::uint64_t more = 1) { set(field, values_.at(field - 1) + more); }

 private:
  std::vector<std::uint64_t> values_;
  std::ofstream file_;
};

/// Answers the commands of SAT, ACS and SBC that a governor may send. Any other bytes, a plain stop
/// among them, throw std::logic_error, which the governor does not catch.
class FakeDisk {
 public:
  FakeDisk(std::filesystem::path sysfs, bool ata, int fields)
      : folder(std::move(sysfs)), stat(folder / "stat", fields), ata_(ata) {}

  std::filesystem::path folder;
  FakeStat stat;
  std::string state = "active";
  bool testing_itself = false;
  bool ignores_sleep = false;
  int commands = 0;
  int sleeps = 0;
  int woken_by_questions = 0;
  std::function<void()> on_sleep;
  /// Sees each command first, as "state", "self-test" or a power condition. True if it has replied.
  std::function<bool(const std::string&, sg_io_hdr&)> intercept;

  /// One request, from start to end.
  void use() {
    state = "active";
    stat.add(FakeStat::kWrites);
  }

  static void reply_with_sense(sg_io_hdr& request, const Bytes& sense) {
    std::ranges::copy(sense, request.sbp);
    request.sb_len_wr = static_cast<std::uint8_t>(sense.size());
    request.status = 0x02;
    request.driver_status = 0x08;
  }

  /// Descriptor sense with an ATA Status Return descriptor.
  static Bytes ata_registers(std::uint8_t count, std::uint8_t status = 0x50) {
    return {0x72, 1, 0, 0x1D, 0, 0, 0, 14, 9, 12, 0, 0, 0, count, 0, 0, 0, 0, 0, 0, 0x40, status};
  }

  void answer(sg_io_hdr& request) {
    ++commands;
    const std::string purpose = purpose_of(request);
    if (intercept && intercept(purpose, request)) return;
    auto* const data = static_cast<std::uint8_t*>(request.dxferp);
    if (purpose == "state") {
      const auto [count, qualifier] = kStateCodes.at(state);
      if (ata_) return reply_with_sense(request, ata_registers(count));
      data[0] = 0x70;
      data[12] = state == "active" ? 0 : 0x5E;
      data[13] = qualifier;
    } else if (purpose == "self-test") {
      woken_by_questions += std::exchange(state, "active") == "active" ? 0 : 1;
      if (testing_itself) data[ata_ ? 363 : 8] = ata_ ? 0xF9 : 0x4F;
    } else {
      ++sleeps;
      if (!ignores_sleep) state = purpose;
      if (on_sleep) on_sleep();
      if (ata_) reply_with_sense(request, ata_registers(0));
    }
  }

 private:
  using Table = std::map<std::string, std::string>;

  /// ATA's count, and the qualifier of SCSI's ASC 5E.
  inline static const std::map<std::string, std::array<std::uint8_t, 2>> kStateCodes = {
      {"active", {0xFF, 0}}, {"idle_c", {0x83, 8}}, {"standby", {0x00, 4}}};
  inline static const Table kAta = {
      {"85 06 20 00 00 00 00 00 00 00 00 00 00 40 E5 00", "state"},
      {"85 08 0E 00 D0 00 01 00 00 00 4F 00 C2 00 B0 00, reading 512", "self-test"},
      {"85 06 20 00 4A 00 83 00 01 00 00 00 00 40 EF 00", "idle_c"},
      {"85 06 20 00 00 00 00 00 00 00 00 00 00 40 E0 00", "standby"}};
  inline static const Table kScsi = {{"03 00 00 00 20 00, reading 32", "state"},
                                     {"4D 00 50 00 00 00 00 00 20 00, reading 32", "self-test"},
                                     {"1B 00 00 02 20 00", "idle_c"},
                                     {"1B 00 00 00 30 00", "standby"}};

  [[nodiscard]] std::string purpose_of(const sg_io_hdr& request) const {
    std::string bytes =
        fmt::format("{:02X}", fmt::join(std::span(request.cmdp, request.cmd_len), " "));
    if (request.dxfer_direction != SG_DXFER_NONE) {
      const bool reads = request.dxfer_direction == SG_DXFER_FROM_DEV;
      bytes += fmt::format(", {} {}", reads ? "reading" : "writing", request.dxfer_len);
    }
    const Table& known = ata_ ? kAta : kScsi;
    if (!known.contains(bytes) || request.interface_id != 'S' || request.mx_sb_len < 32 ||
        request.timeout < 30'000) {
      throw std::logic_error("the disk was sent " + bytes);
    }
    return known.at(bytes);
  }

  bool ata_;
};

}  // namespace poise::govern::test

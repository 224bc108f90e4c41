#include "govern/drive.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "support/names.hpp"

namespace poise::govern {
namespace {

using Byte = std::uint8_t;

struct Condition {
  std::string_view name;
  Byte ata;   ///< What CHECK POWER MODE reports, and the id of the EPC power condition.
  Byte scsi;  ///< START STOP UNIT's power condition. 0 would make it a plain stop.
  Byte scsi_modifier;
  std::array<Byte, 2> scsi_qualifiers;  ///< Of ASC 5E: reached by timer, and by command.
};

/// By Depth, from kIdleA.
constexpr std::array<Condition, 5> kConditions = {{{"idle_a", 0x81, 2, 0, {1, 3}},
                                                   {"idle_b", 0x82, 2, 1, {5, 6}},
                                                   {"idle_c", 0x83, 2, 2, {7, 8}},
                                                   {"standby_y", 0x01, 3, 1, {9, 10}},
                                                   {"standby", 0x00, 3, 0, {2, 4}}}};

std::optional<Depth> depth_where(const auto& matches) {
  const auto found = std::ranges::find_if(kConditions, matches);
  if (found == kConditions.end()) return std::nullopt;
  return static_cast<Depth>(found - kConditions.begin() + 1);
}

/// ATA PASS-THROUGH (16) with no data, asking for the registers back.
constexpr std::array<Byte, 16> ata_command(Byte code, Byte feature = 0, Byte count = 0,
                                           Byte lba = 0) {
  return {0x85, 0x06, 0x20, 0, feature, 0, count, 0, lba, 0, 0, 0, 0, 0x40, code, 0};
}

constexpr std::array<Byte, 16> kSmartReadData = {0x85, 0x08, 0x0E, 0, 0xD0, 0, 1,    0,
                                                 0,    0,    0x4F, 0, 0xC2, 0, 0xB0, 0};
constexpr std::size_t kSelfTestStatus = 363;
constexpr Byte kReplyBytes = 32;
constexpr std::array<Byte, 6> kRequestSense = {0x03, 0, 0, 0, kReplyBytes, 0};
/// LOG SENSE for the self-test results, the latest of which comes first.
constexpr std::array<Byte, 10> kSelfTestLog = {0x4D, 0, 0x50, 0, 0, 0, 0, 0, kReplyBytes, 0};

constexpr Byte kRecoveredError = 0x01;
constexpr Byte kIllegalRequest = 0x05;
constexpr Byte kAbortedCommand = 0x0B;

}  // namespace

struct Drive::Sense {
  Byte key = 0;
  Byte code = 0;
  Byte qualifier = 0;
  std::optional<Byte> ata_count;
  Byte ata_status = 0;

  explicit Sense(std::span<const Byte, kReplyBytes> bytes) {
    const int format = bytes[0] & 0x7E;
    if (format == 0x72) {
      key = bytes[1] & 0x0F;
      code = bytes[2];
      qualifier = bytes[3];
      if (bytes[8] != 0x09) return;
      ata_count = bytes[13];
      ata_status = bytes[21];
    } else if (format == 0x70) {
      key = bytes[2] & 0x0F;
      code = bytes[12];
      qualifier = bytes[13];
      // Some kernels put the registers elsewhere. A status of 0 shows that: a disk is always ready.
      if (code != 0 || qualifier != 0x1D || bytes[4] == 0) return;
      ata_count = bytes[6];
      ata_status = bytes[4];
    }
  }

  [[nodiscard]] bool failed() const {
    constexpr Byte kErrorOrDataRequest = 0x09;
    return key > kRecoveredError || (ata_status & kErrorOrDataRequest) != 0;
  }
  /// ATA aborts a command that it does not know. In SCSI that is a passing fault.
  [[nodiscard]] bool unsupported(bool ata) const {
    return key == kIllegalRequest || (ata && key == kAbortedCommand);
  }

  void require_success(std::string_view action) const {
    if (!failed()) return;
    throw std::runtime_error(
        fmt::format("the disk refused to {} (sense {:02X}/{:02X}/{:02X}, ATA status {:02X})",
                    action, key, code, qualifier, ata_status));
  }
};

Depth depth_named(std::string_view state) {
  return depth_where(
             [&](const Condition& condition) { return condition.name == lower_case(state); })
      .value_or(Depth::kStandby);
}

Drive::Sense Drive::send(std::span<const Byte> command, std::span<Byte> data) const {
  std::array<Byte, 16> bytes{};
  std::ranges::copy(command, bytes.begin());
  std::array<Byte, kReplyBytes> sense{};
  sg_io_hdr request{.interface_id = 'S',
                    .dxfer_direction = data.empty() ? SG_DXFER_NONE : SG_DXFER_FROM_DEV,
                    .cmd_len = static_cast<Byte>(command.size()),
                    .mx_sb_len = kReplyBytes,
                    .dxfer_len = static_cast<unsigned>(data.size()),
                    .dxferp = data.data(),
                    .cmdp = bytes.data(),
                    .sbp = sense.data(),
                    .timeout = 60'000};
  system_.sg_io(disk_, request);
  constexpr int kCheckCondition = 0x02;
  constexpr int kDriverHasSense = 0x08;
  const bool explained =
      request.status == 0 || (request.status == kCheckCondition && request.sb_len_wr > 0);
  if (!explained || request.host_status != 0 || (request.driver_status & ~kDriverHasSense) != 0) {
    throw std::runtime_error(
        fmt::format("a command failed (SCSI status {:02X}, host {:02X}, driver {:02X})",
                    request.status, request.host_status, request.driver_status));
  }
  return Sense(sense);
}

std::optional<Depth> Drive::depth() const {
  std::array<Byte, kReplyBytes> data{};
  const Sense reply = ata_ ? send(ata_command(0xE5)) : send(kRequestSense, data);
  if (reply.unsupported(ata_)) return std::nullopt;
  reply.require_success("report its power state");
  if (ata_) {
    if (!reply.ata_count) return std::nullopt;
    constexpr Byte kCachedAndSpunDown = 0x40;
    if (reply.ata_count == kCachedAndSpunDown) return Depth::kStandby;
    return depth_where([&](const Condition& condition) { return condition.ata == reply.ata_count; })
        .value_or(Depth::kActive);
  }
  if (data[0] == 0) return std::nullopt;
  const Sense state(data);
  // Stopped by something else, or waiting for its turn to spin up.
  if (state.code == 0x04 && (state.qualifier == 0x02 || state.qualifier == 0x11))
    return Depth::kStandby;
  constexpr Byte kChangedToActive = 0x41;
  constexpr Byte kChangedToIdle = 0x42;
  if (state.code != 0x5E || state.qualifier == kChangedToActive) return Depth::kActive;
  if (state.qualifier == kChangedToIdle) return Depth::kIdleA;
  // Low power of no stated kind may be standby, so such a disk is not disturbed.
  return depth_where([&](const Condition& condition) {
           return std::ranges::count(condition.scsi_qualifiers, state.qualifier) > 0;
         })
      .value_or(Depth::kStandby);
}

bool Drive::is_testing_itself() const {
  std::array<Byte, 512> data{};
  const Sense reply =
      ata_ ? send(kSmartReadData, data) : send(kSelfTestLog, std::span(data).first(kReplyBytes));
  if (reply.unsupported(ata_)) return false;  // Then it cannot have begun one.
  reply.require_success("report on its self-test");
  return (ata_ ? data[kSelfTestStatus] >> 4 : data[8] & 0x0F) == 0x0F;
}

void Drive::enter(Depth depth) const {
  const Condition& condition = kConditions.at(static_cast<std::size_t>(depth) - 1);
  const std::array<Byte, 6> start_stop_unit = {
      0x1B, 0, 0, condition.scsi_modifier, static_cast<Byte>(condition.scsi << 4), 0};
  // STANDBY IMMEDIATE, or SET FEATURES: Extended Power Conditions: Go To Power Condition.
  const auto ata =
      depth == Depth::kStandby ? ata_command(0xE0) : ata_command(0xEF, 0x4A, condition.ata, 1);
  (ata_ ? send(ata) : send(start_stop_unit))
      .require_success(fmt::format("enter {}", condition.name));
}

}  // namespace poise::govern

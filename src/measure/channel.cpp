#include "measure/channel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "support/error.hpp"
#include "support/names.hpp"
#include "tabular/text.hpp"

namespace poise::measure {
namespace {

/// The start and end of a key, by Kind.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kKeyParts = {
    {{"power", "w"},
     {"voltage", "v"},
     {"current", "a"},
     {"temperature", "c"},
     {"load", "pct"},
     {"memory", "mib"},
     {"memory", "pct"}}};

using Indices = std::vector<std::size_t>;

std::vector<std::string_view> names_of(std::span<const Channel> channels, const Indices& chosen) {
  std::vector<std::string_view> names;
  names.reserve(chosen.size());
  for (const std::size_t i : chosen) names.push_back(channels[i].name);
  return names;
}

/// Channels of one family never overlap each other.
Role family(Role role) { return role == Role::kGpu ? Role::kProcessor : role; }

/// How a scope ends, by the Role of its best rail.
std::string_view meaning(Role role) {
  constexpr std::array<std::string_view, 8> kMeanings = {
      "(everything behind that input)",
      "(not the whole board)",
      "(not the whole machine)",
      "(the platform, as its firmware defines it)",
      "(the whole machine, on battery)",
      "(GPU only, not the CPU)",
      "(whatever that sensor is wired to)",
      "(part of another rail)"};
  return kMeanings[static_cast<std::size_t>(role)];
}

Total described(std::span<const Channel> channels, Indices chosen) {
  Role best = Role::kInside;
  for (const std::size_t i : chosen) best = std::min(best, channels[i].role);
  std::string scope =
      fmt::format("{} {}", fmt::join(names_of(channels, chosen), " + "), meaning(best));
  return {std::move(chosen), std::move(scope)};
}

Indices named_by_user(std::span<const Channel> channels, const Indices& power,
                      std::span<const std::string> rails) {
  if (power.empty()) throw InputError("there is no rail '{}': no power is measured", rails[0]);
  Indices chosen;
  for (const std::string& rail : rails) {
    const std::size_t next = power[find_name("rail", rail, names_of(channels, power))];
    for (const std::size_t earlier : chosen) {
      const Role role = family(channels[next].role);
      const bool same_family =
          role == family(channels[earlier].role) && role != Role::kInput && role != Role::kInside;
      if (next == earlier || !same_family) {
        throw InputError("rails '{}' and '{}' may overlap, so they cannot be added",
                         channels[earlier].name, channels[next].name);
      }
    }
    chosen.push_back(next);
  }
  return chosen;
}

}  // namespace

std::string Channel::key() const {
  const auto& [quantity, unit] = kKeyParts[static_cast<std::size_t>(kind)];
  return fmt::format("{}.{}_{}", quantity, name, unit);
}

std::optional<Channel> channel_from_key(std::string_view key) {
  const std::size_t dot = key.find('.');
  const std::size_t unit = key.rfind('_');
  if (unit == key.npos || dot >= unit) return std::nullopt;
  const auto parts =
      std::ranges::find(kKeyParts, std::pair(key.substr(0, dot), key.substr(unit + 1)));
  if (parts == kKeyParts.end()) return std::nullopt;
  return Channel{static_cast<Kind>(parts - kKeyParts.begin()),
                 std::string(key.substr(dot + 1, unit - dot - 1))};
}

Channel named_rail(std::string_view name) {
  constexpr std::array<std::string_view, 6> kInputs = {"pom_5v_in", "vdd_in", "vin",
                                                       "total",     "tot",    "input"};
  constexpr std::array<std::string_view, 7> kParts = {"cpu",   "gpu",   "soc",        "cv",
                                                      "vddrq", "sys5v", "vin_sys_5v0"};
  const std::string lower = lower_case(name);
  Channel rail{Kind::kPower, std::string(name)};
  if (std::ranges::count(kInputs, lower) > 0) {
    rail.role = Role::kInput;
  } else if (lower == "vddq_vdd2_1v8ao") {
    rail.role = Role::kInside;  // Fed from VIN_SYS_5V0 on the AGX Orin.
  } else if (std::ranges::count(kParts, lower) > 0 || lower.starts_with("vdd_") ||
             lower.starts_with("pom_5v_")) {
    rail.role = Role::kBoardPart;
  }
  return rail;
}

bool is_real_zone(std::string_view name) { return !lower_case(name).starts_with("pmic"); }

void tidy_names(std::span<Channel> channels) {
  constexpr std::size_t kMaxLength = 48;
  const auto unsafe = [](char letter) {
    return !tabular::is_letter(letter) && !tabular::is_digit(letter) && letter != '-' &&
           letter != '.';
  };
  std::set<std::string> keys;
  for (Channel& channel : channels) {
    std::string stem = channel.name.substr(0, kMaxLength);
    std::ranges::replace_if(stem, unsafe, '_');
    channel.name = stem;
    for (int copy = 2; !keys.insert(channel.key()).second; ++copy)
      channel.name = fmt::format("{}-{}", stem, copy);
  }
}

Total choose_total(std::span<const Channel> channels, std::span<const std::string> rails) {
  Indices power;
  Role best = Role::kInside;
  for (std::size_t i = 0; i < channels.size(); ++i) {
    if (channels[i].kind != Kind::kPower) continue;
    power.push_back(i);
    best = std::min(best, channels[i].role);
  }
  if (!rails.empty()) return described(channels, named_by_user(channels, power, rails));
  if (power.empty()) return {};

  Indices chosen = power;
  std::erase_if(chosen, [&](std::size_t i) {
    return channels[i].role != best && family(channels[i].role) != best;
  });
  if (chosen.size() > 1 && (best == Role::kInput || best >= Role::kUnknown)) {
    return {{},
            fmt::format("the rails {} may overlap; choose with --rail",
                        fmt::join(names_of(channels, chosen), ", "))};
  }
  return described(channels, std::move(chosen));
}

std::string coverage_of(std::string_view scope) {
  if (scope.ends_with(meaning(Role::kInput)) || scope.ends_with(meaning(Role::kBattery)))
    return "the whole device";
  // Of a part, only the rails' names say which.
  return std::string(scope.ends_with(meaning(Role::kGpu)) ? meaning(Role::kGpu) : scope);
}

}  // namespace poise::measure

#include "govern/store.hpp"

#include <fmt/core.h>

#include "measure/sensors/sysfs.hpp"
#include "support/files.hpp"

namespace poise::govern {
namespace {

constexpr std::size_t kMostStateBytes = 1 << 20;

}  // namespace

Store::Store(System& system, const Settings& settings, const std::string& id)
    : system_(system), run_stem_(settings.run_dir / id), state_stem_(settings.state_dir / id) {}

template <class Decode>
auto Store::load(const std::string& suffix, const Decode& decode)
    -> std::optional<decltype(decode(""))> {
  for (const std::string& path : {run_stem_ + suffix, state_stem_ + suffix}) {
    if (!std::filesystem::exists(path)) continue;
    try {
      return decode(read_file(path, kMostStateBytes));
    } catch (const std::runtime_error& error) {
      std::filesystem::rename(path, path + ".damaged");
      system_.log(fmt::format("{} is set aside as .damaged: {}", path, error.what()));
    }
  }
  return std::nullopt;
}

bool Store::has_budget() const {
  for (const std::string& stem : {run_stem_, state_stem_}) {
    for (const char* suffix : {".budget", ".budget.damaged", ".learned"}) {
      if (std::filesystem::exists(stem + suffix)) return true;
    }
  }
  return false;
}

power::CycleLog Store::load_budget(const Instant& instant, std::uint32_t per_day) {
  const std::optional<Budget> saved =
      load(".budget", [&](std::string_view bytes) { return decode_budget(bytes, instant); });
  if (saved && saved->complete) return saved->cycles;
  power::CycleLog cycles;
  if (!has_budget() || per_day == power::kNoBudget) return cycles;
  system_.log(fmt::format(
      "{}.budget does not tell how many cycles were used, so the next 24 hours' count as spent",
      state_stem_));
  cycles.add(instant.now, per_day);
  return cycles;
}

std::optional<Learned> Store::load_learned() { return load(".learned", decode_learned); }

void Store::save_budget(const Budget& budget, const Instant& instant, bool lasting) {
  write_file(run_stem_ + ".budget", encode_budget({budget.cycles}, instant));
  if (!lasting) return;
  write_file(state_stem_ + ".budget", encode_budget(budget, instant));
  warned_ = !budget.complete;
}

void Store::save_learned(const Learned& learned, bool lasting) const {
  const std::string bytes = encode_learned(learned);
  write_file(run_stem_ + ".learned", bytes);
  if (lasting) write_file(state_stem_ + ".learned", bytes);
}

void make_run_copies_last(const Settings& settings) {
  for (const std::filesystem::path& path : measure::entries(settings.run_dir)) {
    if (path.extension() != ".budget" && path.extension() != ".learned") continue;
    write_file(settings.state_dir / path.filename(), read_file(path, kMostStateBytes));
  }
}

}  // namespace poise::govern

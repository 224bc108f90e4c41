#pragma once

#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>

#include "govern/settings.hpp"
#include "govern/state_file.hpp"

namespace poise::govern {

/// One device's files, in two places. The run folder is in memory, so its copies can be written at
/// any time and are the newest. The state folder's outlive a reboot. Failures to write throw.
class Store {
 public:
  Store(System& system, const Settings& settings, const std::string& id);

  /// Whether the device has had a budget here, even one that is damaged.
  [[nodiscard]] bool has_budget() const;
  /// Where it cannot tell how many cycles were used, all `per_day` of them were, just now.
  power::CycleLog load_budget(const Instant& instant, std::uint32_t per_day);
  std::optional<Learned> load_learned();

  /// Each writes the run folder, and the state folder as well if `lasting`.
  void save_budget(const Budget& budget, const Instant& instant, bool lasting);
  void save_learned(const Learned& learned, bool lasting) const;

  /// Whether the state folder has been told that it will not hear of every cycle.
  [[nodiscard]] bool has_warned() const { return warned_; }

  [[nodiscard]] std::filesystem::path undo_file() const { return run_stem_ + ".undo"; }
  /// For a device that has gone, and taken its settings with it.
  void drop_undo_file() const { std::remove(undo_file().c_str()); }

 private:
  /// From the first sound copy. A damaged one is set aside.
  template <class Decode>
  auto load(const std::string& suffix, const Decode& decode) -> std::optional<decltype(decode(""))>;

  System& system_;
  std::string run_stem_;
  std::string state_stem_;
  bool warned_ = false;
};

/// Copies every device's files from the run folder to the state folder. Failures throw.
void make_run_copies_last(const Settings& settings);

}  // namespace poise::govern

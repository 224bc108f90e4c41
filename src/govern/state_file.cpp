#include "govern/state_file.hpp"

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace poise::govern {
namespace {

struct FileKind {
  std::string_view magic;
  std::uint32_t version;  ///< The latest.
};

constexpr FileKind kBudgetFile{"POISEBUD", 1};
constexpr FileKind kLearnedFile{"POISELRN", 2};
constexpr const char* kOutOfRange = "its values are out of range";
constexpr std::size_t kBootIdBytes = 36;
using power::kQuarterHour;
constexpr int kQuarterHours = power::CycleLog::kSlots;
/// All but the discount at its end.
constexpr std::size_t kPolicyBytes = 5060;
/// Its level, without the time of its last update, which means nothing on the next boot's clock.
constexpr std::size_t kDiscountBytes = 2;

static_assert(std::endian::native == std::endian::little);
static_assert(power::Learn::kStateVersion == 1 && sizeof(power::Learn) == kPolicyBytes + 4 &&
                  kQuarterHours == 97,
              "saved files must still open: add a file version, and convert the old one");

std::uint32_t checksum(std::string_view bytes) {
  return static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

class FieldWriter {
 public:
  explicit FieldWriter(FileKind kind) : bytes_(kind.magic) { field(kind.version); }

  template <class T>
  void field(const T& value, std::size_t size = sizeof(T)) {
    bytes_.append(reinterpret_cast<const char*>(&value), size);
  }

  std::string sealed() {
    field(checksum(bytes_));
    return bytes_;
  }

 private:
  std::string bytes_;
};

class FieldReader {
 public:
  FieldReader(std::string_view bytes, FileKind kind) {
    const std::string_view magic = kind.magic;
    std::uint32_t stored = 0;
    if (!bytes.starts_with(magic) || bytes.size() < magic.size() + sizeof stored) {
      throw DamagedState("it is no such file of Poise's");
    }
    rest_ = bytes.substr(bytes.size() - sizeof stored);
    field(stored);
    bytes.remove_suffix(sizeof stored);
    if (stored != checksum(bytes)) throw DamagedState("its checksum is wrong");
    rest_ = bytes.substr(magic.size());
    field(version_);
    if (version_ == 0 || version_ > kind.version)
      throw DamagedState("it needs a later release of Poise");
  }

  [[nodiscard]] std::uint32_t version() const { return version_; }

  template <class T>
  void field(T& value, std::size_t size = sizeof(T)) {
    if (rest_.size() < size) throw DamagedState("it is cut short");
    std::memcpy(static_cast<void*>(&value), rest_.data(), size);
    rest_.remove_prefix(size);
  }

 private:
  std::string_view rest_;
  std::uint32_t version_ = 0;
};

struct BudgetFields {
  std::uint32_t complete = 0;
  Nanos boot = 0;
  Nanos into_quarter = 0;  ///< How much of the newest quarter of an hour had passed.
  std::array<char, kBootIdBytes> boot_id{};
  std::array<std::uint32_t, kQuarterHours> cycles{};  ///< The oldest first.
};

void each_field(auto& file, BudgetFields& budget) {
  file.field(budget.complete);
  file.field(budget.boot);
  file.field(budget.into_quarter);
  file.field(budget.boot_id);
  file.field(budget.cycles);
}

void each_field(auto& file, Learned& learned) {
  Totals& totals = learned.totals;
  file.field(learned.tick);
  file.field(totals.seconds);
  for (Tally* tally : {&totals.governed, &totals.baseline, &totals.always_on}) {
    file.field(tally->energy_j);
    file.field(tally->sleeps);
  }
  file.field(totals.unseen_wakeups);
  file.field(learned.policy, kPolicyBytes);
}

void each_field_since_version_2(auto& file, Learned& learned) {
  Basis basis = learned.basis.value_or(Basis{});
  file.field(basis.baseline_s);
  file.field(basis.model);
  learned.basis = basis;
  file.field(learned.policy.discount, kDiscountBytes);
}

std::array<char, kBootIdBytes> padded(const std::string& boot_id) {
  std::array<char, kBootIdBytes> bytes{};
  boot_id.copy(bytes.data(), bytes.size());
  return bytes;
}

}  // namespace

std::string encode_budget(const Budget& budget, const Instant& instant) {
  BudgetFields fields{budget.complete, instant.boot, instant.now % kQuarterHour,
                      padded(instant.boot_id)};
  power::CycleLog ageing = budget.cycles;
  Nanos time = instant.now;
  ageing.advance(time);
  for (std::uint32_t& expiring : fields.cycles) {
    expiring = ageing.used();
    ageing.advance(time += kQuarterHour);
    expiring -= ageing.used();
  }
  FieldWriter file(kBudgetFile);
  each_field(file, fields);
  return file.sealed();
}

Budget decode_budget(std::string_view bytes, const Instant& instant) {
  FieldReader file(bytes, kBudgetFile);
  BudgetFields fields;
  each_field(file, fields);
  if (fields.boot < 0 || fields.boot > kNever || fields.into_quarter < 0 ||
      fields.into_quarter >= kQuarterHour ||
      std::accumulate(fields.cycles.begin(), fields.cycles.end(), std::uint64_t{0}) > UINT32_MAX) {
    throw DamagedState(kOutOfRange);
  }
  const bool same_boot = !instant.boot_id.empty() && fields.boot_id == padded(instant.boot_id);
  // Without a boot id, a restart cannot be told from a reboot.
  const Nanos passed = same_boot                 ? instant.boot - fields.boot
                       : instant.boot_id.empty() ? 0
                                                 : instant.boot;
  // Each cycle is taken to have come at the end of its quarter of an hour, so none is freed early.
  Nanos time = instant.now - std::max<Nanos>(passed, 0) - fields.into_quarter + kQuarterHour - 1 -
               power::kDay;
  Budget budget{.complete = fields.complete != 0};
  for (const std::uint32_t count : fields.cycles) {
    if (count > 0 && time >= 0) budget.cycles.add(std::min(time, instant.now), count);
    time += kQuarterHour;
  }
  budget.cycles.advance(instant.now);
  return budget;
}

Basis basis_of(const power::Device& model, double baseline_s) {
  std::string figures;
  for (const power::State& state : model.states) {
    for (const double figure :
         {state.power_w, state.enter_s, state.enter_j, state.wake_s, state.wake_j}) {
      figures.append(reinterpret_cast<const char*>(&figure), sizeof figure);
    }
  }
  return {baseline_s, checksum(figures)};
}

std::string encode_learned(const Learned& learned) {
  Learned fields = learned;
  FieldWriter file(kLearnedFile);
  each_field(file, fields);
  each_field_since_version_2(file, fields);
  return file.sealed();
}

Learned decode_learned(std::string_view bytes) {
  FieldReader file(bytes, kLearnedFile);
  Learned learned;
  each_field(file, learned);
  if (file.version() >= 2) each_field_since_version_2(file, learned);
  if (!learned.policy.is_sound()) throw DamagedState(kOutOfRange);
  return learned;
}

}  // namespace poise::govern

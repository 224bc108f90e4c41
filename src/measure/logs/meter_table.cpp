#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "measure/logs/table_plan.hpp"
#include "tabular/text.hpp"

namespace poise::measure {
namespace {

using tabular::Column;
using tabular::TableReader;

struct Pick {
  std::size_t column;
  std::string unit;
};

/// "COLUMN" or "COLUMN:UNIT".
Pick pick(const TableReader& table, std::string_view typed) {
  const std::size_t colon = typed.rfind(':');
  const auto unit =
      colon == typed.npos ? std::nullopt : tabular::known_unit(typed.substr(colon + 1));
  const std::size_t column = table.choose(unit ? typed.substr(0, colon) : typed);
  return {column, unit.value_or(table.unit(column))};
}

bool has_any_word(const Column& column, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return column.has_word(word); });
}

/// One of the electrical quantities that a meter logs.
struct Electrical {
  std::string_view option;
  std::string_view base;
  std::array<std::string_view, 2> usual_units;
};
constexpr Electrical kWatts{"power", "w", {"W", "mW"}};
constexpr Electrical kVolts{"voltage", "v", {"V", "mV"}};
constexpr Electrical kAmps{"current", "a", {"A", "mA"}};
constexpr Electrical kJoules{"energy", "j", {"Wh", "kWh"}};

class MeterColumns {
 public:
  explicit MeterColumns(const TableReader& table) : table_(table) {}

  /// The column that the user chose, or else those with a fitting unit.
  [[nodiscard]] std::vector<TablePlan::Source> find(const Electrical& what,
                                                    const std::string& typed, Kind kind) const {
    if (!typed.empty()) {
      const Pick picked = pick(table_, typed);
      const auto scale = unit_scale(picked.unit, what.base);
      if (!scale) ask_for_unit(what, picked.column);
      return {{{kind, "meter", Role::kInput}, picked.column, *scale}};
    }
    std::vector<TablePlan::Source> found;
    for (std::size_t i = 0; i < table_.columns().size(); ++i) {
      const Column& column = table_.columns()[i];
      const auto scale = unit_scale(table_.unit(i), what.base);
      if (scale && !has_any_word(column, {"limit", "max", "min", "peak", "cap", "set", "shunt",
                                          "apparent", "reactive"}))
        found.push_back({channel_for(column, kind), i, *scale});
    }
    // "Active Power" beside a plain "Power" must go by another name.
    const auto is_meter = [](const TablePlan::Source& one) { return one.channel.name == "meter"; };
    for (TablePlan::Source& source : found) {
      const Column& column = table_.columns()[source.column];
      if (has_any_word(column, {"active", "real", "true"}) && is_meter(source) &&
          std::ranges::count_if(found, is_meter) > 1) {
        source.channel = {kind, column.name.substr(0, column.name.find(' ')), Role::kUnknown};
      }
    }
    // A meter also logs its data lines' voltages and its own averages.
    if (kind != Kind::kPower && std::ranges::any_of(found, is_meter)) {
      std::erase_if(found, std::not_fn(is_meter));
    }
    return found;
  }

  [[nodiscard]] TablePlan::Source only(const Electrical& what,
                                       std::vector<TablePlan::Source> found) const {
    if (found.size() == 1) return found[0];
    if (const auto named = found.empty() ? table_.find({what.option}) : std::nullopt)
      ask_for_unit(what, *named);
    throw InputError(
        "{}: cannot tell which column is the {}; name it with --{} COLUMN:UNIT{} (columns: {})",
        table_.lines().name(), what.option, what.option,
        what.base == "v"   ? " or give --volts"
        : what.base == "w" ? ", or use --voltage and --current, or --energy"
                           : "",
        listed());
  }

 private:
  static Channel channel_for(const Column& column, Kind kind) {
    constexpr std::array<std::string_view, 16> kPlain = {
        "",      "power", "watts", "watt", "p",       "w",    "voltage", "volt",
        "volts", "vbus",  "v",     "u",    "current", "ibus", "i",       "energy"};
    std::string_view name = column.name;
    // Mains meters tell the real power from the apparent one by these words.
    const auto plain = [&](std::string_view word) {
      std::string_view rest = name;
      return tabular::consume(rest, word) && std::ranges::count(kPlain, rest) > 0;
    };
    if (std::ranges::any_of(std::array{"", "active ", "real ", "true "}, plain) ||
        tabular::known_unit(name))
      return {kind, "meter", Role::kInput};
    tabular::consume(name, "power ");
    if (name.ends_with(" power")) name.remove_suffix(6);
    std::string rail(name);
    std::ranges::replace(rail, ' ', '_');
    Channel channel = named_rail(rail);
    channel.kind = kind;
    return channel;
  }

  [[noreturn]] void ask_for_unit(const Electrical& what, std::size_t column) const {
    throw InputError("{0}: {1} has no unit of {2}; give it, as in --{2} {3}:{4} or {3}:{5}",
                     table_.lines().name(), table_.label(column), what.option, column + 1,
                     what.usual_units[0], what.usual_units[1]);
  }

  [[nodiscard]] std::string listed() const {
    constexpr std::size_t kMaxListed = 20;
    if (!table_.has_header())
      return fmt::format("1 to {}, with no header", table_.columns().size());
    std::vector<std::string> labels;
    for (std::size_t i = 0; i < std::min(table_.columns().size(), kMaxListed); ++i)
      labels.push_back(table_.label(i));
    return fmt::format("{}{}", fmt::join(labels, ", "),
                       table_.columns().size() > kMaxListed ? ", ..." : "");
  }

  const TableReader& table_;
};

/// Volts times amps are watts only on direct current, or with the power factor.
void plan_product(const TableReader& table, TablePlan::Product product, TablePlan& plan) {
  constexpr double kLeastMainsVolts = 85;
  if (product.voltage) {
    const TablePlan::Source& source = plan.sources[*product.voltage];
    product.volts = largest_in_sample(table, source.column) * source.scale;
  }
  auto column = table.find({"power factor", "powerfactor", "pf", "cos phi", "cosphi", "cos φ"});
  if (!column && product.volts >= kLeastMainsVolts) column = table.find({"factor"});
  // A meter on direct current leaves it blank.
  if (column && largest_in_sample(table, *column) > 0) {
    product.factor_column = column;
    if (table.unit(*column) == "%" || largest_in_sample(table, *column) > kMaxPowerFactor)
      product.factor_scale = 0.01;
  } else if (product.volts >= kLeastMainsVolts) {
    plan.apparent = true;
    plan.notes.emplace_back(
        "on mains, volts times amps is apparent power, which can be twice the real power or more: "
        "log the power factor, or name a column of watts with --power");
  }
  plan.product = product;
}

void plan_power(const TableReader& table, const ColumnChoices& choices, TablePlan& plan) {
  const MeterColumns columns(table);
  const bool chose_product = !choices.voltage.empty() || !choices.current.empty() || choices.volts;
  const bool chose_energy = !choices.energy.empty();
  const auto volts = columns.find(kVolts, choices.voltage, Kind::kVoltage);
  const auto amps = columns.find(kAmps, choices.current, Kind::kCurrent);
  const auto joules = columns.find(kJoules, choices.energy, Kind::kPower);
  if (!choices.power.empty() || (!chose_product && !chose_energy))
    plan.sources = columns.find(kWatts, choices.power, Kind::kPower);

  if (!plan.sources.empty()) {
    plan.sources.insert(plan.sources.end(), volts.begin(), volts.end());
    plan.sources.insert(plan.sources.end(), amps.begin(), amps.end());
  } else if (choices.volts) {
    plan.sources = {columns.only(kAmps, amps)};
    plan_product(table, {.current = 0, .volts = *choices.volts}, plan);
  } else if (chose_energy ||
             (!chose_product && !joules.empty() && (amps.empty() || volts.empty()))) {
    plan.sources = {columns.only(kJoules, joules)};
    plan.sources[0].channel.method = Method::kCounter;
  } else if (chose_product || !amps.empty() ||
             (table.find({"current"}) && !table.find({"power"}))) {
    plan.sources = {columns.only(kVolts, volts), columns.only(kAmps, amps)};
    plan_product(table, {.current = 1, .voltage = 0}, plan);
  } else {
    plan.sources = {columns.only(kWatts, {})};
  }
}

void plan_temperatures(const TableReader& table, const std::string& typed, TablePlan& plan) {
  const auto in_celsius = [](const std::string& unit) { return unit.empty() || unit == "c"; };
  if (!typed.empty()) {
    const Pick picked = pick(table, typed);
    if (!in_celsius(picked.unit))
      throw InputError("{}: {} is not in degrees Celsius", table.lines().name(),
                       table.label(picked.column));
    plan.sources.push_back({{Kind::kTemperature, "meter"}, picked.column});
    return;
  }
  for (std::size_t i = 0; i < table.columns().size(); ++i) {
    const Column& column = table.columns()[i];
    const bool named =
        has_any_word(column, {"temp", "temperature"}) && !has_any_word(column, {"f", "k"});
    const bool plain = column.name.empty() || column.name == "temp" || column.name == "temperature";
    if (table.unit(i) == "c" || (named && in_celsius(table.unit(i))))
      plan.sources.push_back({{Kind::kTemperature, plain ? "meter" : column.name}, i});
  }
}

}  // namespace

double largest_in_sample(const TableReader& table, std::size_t column) {
  double largest = 0;
  for (const tabular::Row& row : table.sample()) {
    if (const auto quantity = tabular::parse_quantity(row[column], table.decimal_mark()))
      largest = std::max(largest, std::abs(tabular::plain_number(quantity->number).value_or(0)));
  }
  return largest;
}

std::optional<double> unit_scale(std::string_view unit, std::string_view base) {
  constexpr std::array<std::pair<std::string_view, double>, 5> kScales = {
      {{"", 1}, {"m", 1e-3}, {"u", 1e-6}, {"n", 1e-9}, {"k", 1e3}}};
  for (const auto& [prefix, scale] : kScales) {
    std::string_view rest = unit;
    if (!tabular::consume(rest, prefix)) continue;
    if (rest == base) return scale;
    if (base == "j" && rest == "wh") return scale * 3600;
  }
  return std::nullopt;
}

TablePlan plan_meter_table(const TableReader& table, const ColumnChoices& choices) {
  TablePlan plan{.format = "table"};
  plan_power(table, choices, plan);
  plan_temperatures(table, choices.temperature, plan);
  return plan;
}

void plan_time(const TableReader& table, const ColumnChoices& choices, TablePlan& plan) {
  plan.time_options.date_order = choices.date_order;
  if (!choices.time.empty()) {
    const Pick picked = pick(table, choices.time);
    plan.time = picked.column;
    if (unit_scale(picked.unit, "s") || picked.unit == "min" || picked.unit == "h")
      plan.time_options.unit = picked.unit;
  }
  if (!choices.time_unit.empty()) plan.time_options.unit = choices.time_unit;

  const auto take_first = [&](auto fits) {
    for (std::size_t i = 0; i < table.columns().size() && !plan.time; ++i) {
      if (fits(i)) plan.time = i;
    }
  };
  const auto named_time = [&](std::size_t i) {
    return has_any_word(table.columns()[i], {"time", "timestamp", "datetime", "elapsed", "t"});
  };
  take_first([&](std::size_t i) {
    return has_any_word(table.columns()[i], {"unix", "epoch"}) &&
           (named_time(i) || !table.unit(i).empty());
  });
  take_first([&](std::size_t i) {
    return std::ranges::any_of(table.sample(), [&](const tabular::Row& row) {
      return row[i].find(':') != std::string::npos && tabular::parse_stamp(row[i]);
    });
  });
  take_first(named_time);
  take_first([&](std::size_t i) {
    return i == 0 && (unit_scale(table.unit(i), "s") || table.unit(i) == "min" ||
                      table.unit(i) == "h" || table.columns()[i].name == "date");
  });
}

}  // namespace poise::measure

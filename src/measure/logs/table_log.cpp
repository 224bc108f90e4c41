#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "measure/logs/log_source.hpp"
#include "measure/logs/table_plan.hpp"
#include "tabular/text.hpp"

namespace poise::measure {
namespace {

TablePlan plan_table(const tabular::TableReader& table, const ColumnChoices& choices) {
  constexpr std::size_t kMaxColumns = 4096;
  if (table.sample().empty()) throw InputError("{} holds no readings", table.lines().name());
  if (table.columns().size() > kMaxColumns)
    throw InputError("{} has over {} columns", table.lines().name(), kMaxColumns);
  const bool chosen =
      !(choices.power + choices.voltage + choices.current + choices.energy + choices.temperature)
           .empty() ||
      choices.volts;
  std::optional<TablePlan> known = chosen ? std::nullopt : plan_known_table(table);
  TablePlan plan = known ? std::move(*known) : plan_meter_table(table, choices);
  plan_time(table, choices, plan);
  return plan;
}

class TableLog : public LogSource {
 public:
  TableLog(tabular::LineReader lines, const ColumnChoices& choices)
      : table_(std::move(lines)), plan_(plan_table(table_, choices)) {
    format = plan_.format;
    remarks_ = plan_.notes;
    apparent = plan_.apparent;
    for (const TablePlan::Source& source : plan_.sources) channels.push_back(source.channel);
    if (plan_.product) channels.push_back({Kind::kPower, "meter", Role::kInput});
    if (plan_.time) base = time_.emplace(table_, *plan_.time, plan_.time_options).base();
  }

  bool next() override {
    while (table_.next()) {
      if (plan_.summary_mark && table_.cell(*plan_.summary_mark) != "-") continue;
      if (table_.lines().unterminated()) return read_last_row();
      if (read_row()) return true;
    }
    return false;
  }

 private:
  bool read_row() {
    if (time_) {
      const std::optional<std::int64_t> ns = time_->read(table_);
      if (!ns) {
        skip(table_.lines().line_number());
        return false;
      }
      time_ns = *ns;
    }
    const std::size_t device = device_of_row();
    const std::size_t count = plan_.sources.size() / std::max<std::size_t>(plan_.devices.size(), 1);
    if (plan_.devices.size() > 1) std::ranges::fill(values, kNoReading);
    for (std::size_t i = device * count; i < (device + 1) * count; ++i) {
      const TablePlan::Source& source = plan_.sources[i];
      const double value = table_.number(source.column).value_or(kNoReading) * source.scale;
      values[i] = source.channel.kind == Kind::kTemperature ? real_temperature(value) : value;
    }
    if (plan_.product) values.back() = power_of(*plan_.product);
    if (device <= device_before_) ++step;
    device_before_ = device;
    cells_before_ = table_.cell_count();
    return true;
  }

  [[nodiscard]] double power_of(const TablePlan::Product& product) const {
    const double volt_amps =
        (product.voltage ? values[*product.voltage] : product.volts) * values[product.current];
    if (!product.factor_column) return volt_amps;
    // The sign says whether the current leads or lags.
    const double factor =
        std::abs(table_.number(*product.factor_column).value_or(kNoReading)) * product.factor_scale;
    if (factor > kMaxPowerFactor)
      table_.fail("{} is no power factor", tabular::shown(table_.cell(*product.factor_column)));
    return volt_amps * factor;
  }

  [[nodiscard]] std::size_t device_of_row() const {
    if (!plan_.device) return 0;
    const std::size_t device =
        std::ranges::find(plan_.devices, table_.cell(*plan_.device)) - plan_.devices.begin();
    if (device == plan_.devices.size())
      table_.fail("GPU '{}' is not in the first rows", tabular::shown(table_.cell(*plan_.device)));
    return device;
  }

  /// A line with no ending may be whole, as editors save it, or cut where the logger was killed.
  bool read_last_row() {
    cut_ = table_.cell_count() < cells_before_ || last_cell_is_short();
    try {
      return !cut_ && read_row();
    } catch (const InputError&) {
      if (step < 0) throw;
      cut_ = true;
      return false;
    }
  }

  /// Whether earlier rows agree on a number of decimals, or many on a length, that this one lacks.
  [[nodiscard]] bool last_cell_is_short() const {
    const std::size_t column = std::min(table_.cell_count(), table_.columns().size()) - 1;
    const auto rows =
        std::span(table_.sample()).first(std::min<std::size_t>(table_.sample().size(), step + 1));
    const auto decimals = [](std::string_view cell) {
      return cell.size() - std::min(cell.find_last_of(".,"), cell.size());
    };
    const std::string_view last = table_.cell(column);
    const auto more_decimals = [&](const tabular::Row& row) {
      return decimals(row[column]) > std::max<std::size_t>(decimals(last), 2);
    };
    const auto longer = [&](const tabular::Row& row) { return row[column].size() > last.size(); };
    return (rows.size() >= 2 && std::ranges::all_of(rows, more_decimals)) ||
           (rows.size() >= 8 && std::ranges::all_of(rows, longer));
  }

  tabular::TableReader table_;
  TablePlan plan_;
  std::optional<tabular::TimeColumn> time_;
  std::size_t device_before_ = SIZE_MAX;
  std::size_t cells_before_ = 0;
};

}  // namespace

std::unique_ptr<LogSource> open_table_log(tabular::LineReader lines, const ColumnChoices& choices) {
  return std::make_unique<TableLog>(std::move(lines), choices);
}

}  // namespace poise::measure

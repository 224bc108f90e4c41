#include <algorithm>
#include <memory>
#include <utility>

#include "measure/logs/log_source.hpp"
#include "tabular/number.hpp"
#include "tabular/text.hpp"

namespace poise::measure {
namespace {

using tabular::consume;
using tabular::consume_number;

constexpr std::size_t kLinesToFindChannels = 200;

/// Where "RAM 936/3964MB" begins, as every line's fields do; npos if this is no such line.
std::size_t fields_start(std::string_view line) {
  const std::size_t at = line.find("RAM ");
  if (at == line.npos) return at;
  std::string_view rest = line.substr(at + 4);
  return consume_number(rest) && consume(rest, "/") && consume_number(rest) && consume(rest, "MB")
             ? at
             : line.npos;
}

/// "[10%@102,3%@102,off]" or "[17%,13%]@408": the mean over all cores, one that is off being idle.
double mean_core_load(std::string_view list) {
  double sum = 0;
  double cores = 0;
  for (std::size_t mark = 0; mark != list.npos; mark = list.find(',')) {
    list.remove_prefix(mark + 1);
    sum += consume_number(list).value_or(0);
    cores += 1;
  }
  return sum / cores;
}

/// Calls found(kind, name, value) for each field. They are known by their shape, since their order
/// and presence vary between boards and releases.
template <class Found>
void parse_fields(std::string_view fields, Found found) {
  std::string_view name;
  while (!fields.empty()) {
    const std::string_view word = fields.substr(0, fields.find(' '));
    fields.remove_prefix(std::min(word.size() + 1, fields.size()));
    if (word.empty()) continue;
    std::string_view rest = word;
    if (word.front() == '[') {
      if (name == "CPU" || name == "cpu") found(Kind::kLoad, "all_cores", mean_core_load(word));
    } else if (tabular::is_digit(word.front())) {
      const double value = consume_number(rest).value_or(kNoReading);
      if (rest.starts_with('%')) {
        if (name == "GR3D_FREQ" || name == "GR3D") found(Kind::kLoad, "gpu", value);
      } else if (rest.find('B') != rest.npos) {
        if (name == "RAM") found(Kind::kMemory, "system", value);
      } else if ((rest.starts_with('/') || rest.starts_with("mW/")) && !name.empty() &&
                 name != "NC") {
        found(Kind::kPower, name, value / 1000);  // The numbers after it are running statistics.
      }
    } else if (const std::size_t at = word.ends_with('C') ? word.find('@') : word.npos;
               at != word.npos) {
      rest.remove_prefix(at + 1);
      found(Kind::kTemperature, word.substr(0, at),
            real_temperature(consume_number(rest).value_or(kNoReading)));
    }
    name = tabular::is_letter(word.front()) ? word : std::string_view();
  }
}

class Tegrastats : public LogSource {
 public:
  explicit Tegrastats(tabular::LineReader lines) : lines_(std::move(lines)) {
    constexpr std::size_t kMaxChannels = 256;
    format = "tegrastats";
    for (const std::string_view line : lines_.head_lines(kLinesToFindChannels)) {
      const std::size_t start = fields_start(line);
      if (start == line.npos) continue;
      if (const auto stamp = stamp_before(line, start); stamp && !base)
        base = tabular::base_of(*stamp);
      parse_fields(line.substr(start), [&](Kind kind, std::string_view field, double) {
        if (find(kind, field) < fields_.size()) return;
        if (fields_.size() == kMaxChannels)
          throw InputError("{} has over {} fields", lines_.name(), kMaxChannels);
        const bool real = kind != Kind::kTemperature || is_real_zone(field);
        fields_.push_back({kind, std::string(field), real});
        channels.push_back(kind == Kind::kPower ? named_rail(field)
                                                : Channel{kind, std::string(field)});
      });
    }
    if (std::ranges::count(channels, Kind::kPower, &Channel::kind) == 0) {
      remarks_.emplace_back("the log has no power rails: run tegrastats with sudo");
    }
  }

  bool next() override {
    for (std::string_view line; lines_.next(line);) {
      if (tabular::trimmed(line).empty()) continue;
      const std::size_t before = found_;
      const bool whole = parse(line);
      if (lines_.unterminated() && (!whole || found_ < before)) {
        cut_ = true;
      } else if (whole) {
        ++step;
        return true;
      } else {
        skip(lines_.line_number());
      }
    }
    return false;
  }

 private:
  struct Field {
    Kind kind;
    std::string name;
    bool real;
  };

  static std::optional<tabular::Stamp> stamp_before(std::string_view line, std::size_t start) {
    // People who add their own stamps put them in brackets or before a colon.
    const std::size_t first = line.find_first_not_of("[ ");
    const std::string_view text = line.substr(first, start - first);
    return tabular::parse_stamp(text.substr(0, text.find_last_not_of("]:,-| \t") + 1));
  }

  /// Fields mostly come in the order of the line before, so the search starts after the last hit.
  std::size_t find(Kind kind, std::string_view field) {
    for (std::size_t tried = 0; tried < fields_.size(); ++tried) {
      cursor_ = cursor_ + 1 < fields_.size() ? cursor_ + 1 : 0;
      if (fields_[cursor_].kind == kind && fields_[cursor_].name == field) return cursor_;
    }
    return fields_.size();
  }

  bool parse(std::string_view line) {
    const std::size_t start = fields_start(line);
    if (start == line.npos) return false;
    if (base) {
      const auto stamp = stamp_before(line, start);
      const auto ns = stamp ? stamp->ns(tabular::DateOrder::kMonthFirst) : std::nullopt;
      if (!ns) return false;
      time_ns = base == tabular::TimeBase::kTimeOfDay && step >= 0
                    ? tabular::on_nearest_day(*ns, time_ns)
                    : *ns;
    }
    std::ranges::fill(values, kNoReading);
    found_ = 0;
    parse_fields(line.substr(start), [&](Kind kind, std::string_view field, double value) {
      const std::size_t i = find(kind, field);
      if (i == fields_.size()) return;
      ++found_;
      if (fields_[i].real) values[i] = value;
    });
    return true;
  }

  tabular::LineReader lines_;
  std::vector<Field> fields_;
  std::size_t cursor_ = 0;
  std::size_t found_ = 0;
};

}  // namespace

bool is_tegrastats(const tabular::LineReader& lines) {
  return std::ranges::any_of(lines.head_lines(kLinesToFindChannels),
                             [](std::string_view line) { return fields_start(line) != line.npos; });
}

std::unique_ptr<LogSource> open_tegrastats(tabular::LineReader lines) {
  return std::make_unique<Tegrastats>(std::move(lines));
}

}  // namespace poise::measure

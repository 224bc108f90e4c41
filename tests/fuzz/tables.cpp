// Tables, meters' logs, request traces and data sheets.
#include <array>

#include "measure/log.hpp"
#include "measure/summary.hpp"
#include "power/simulate.hpp"
#include "power/summary.hpp"
#include "tabular/time_column.hpp"
#include "target.hpp"

namespace poise::fuzz {
namespace {

using namespace std::string_view_literals;

constexpr std::array kLogs = {
    "time_s,power_w\n0,2\n0.5,\n1,4\n1.5,[N/A]\n2,2\n",
    "\xEF\xBB\xBFMeter 7\r\n\r\nTime (ms);POWER [mW]\r\n0;2.000,0\r\n;\r\n1000;4000,5\r\n",
    "timestamp voltage_V current_mA\n1657568326 5 400\n1657568327 5 800\n",
    "Date,Time,Watts,Note\n13/01/2024,11:59:59 PM,2,\"a\nb\"\n14/01/2024,12:00:01 AM,4,\"\"\"\"\n",
    "time\tenergy_j\ttemp_c\n2024-02-29T23:59:59Z\t10\t40\n2024-03-01T01:00:01+01:00\t12\t41\n",
    "time,power_w\n23:59:59,2\n00:00:00.5,4\n",
    "timestamp, index, power.draw [W]\n2024/01/02 10:00:00.000, 0, 50.00 W\n"
    "2024/01/02 10:00:00.001, 1, 9.00 W\n2024/01/02 10:00:01.000, 0, 60.00 W\n",
    "time,uptime,CPU1,RAM,GPU,Temp cpu,Power VDD_CPU_CV,Power TOT,jetson_clocks,nvp model\n"
    "2024-05-06 10:28:30.003,0:00:01,9,0.25,3.5,44.5,400,8341,OFF,MAXN\n"
    "2024-05-06 10:28:32.003,0:00:03,OFF,0.25,3.5,44.5,400,8341,OFF,MAXN\n",
    "Core\tCPU\tBusy%\tBzy_MHz\tPkgTmp\tPkgWatt\tRAMWatt\n-\t-\t2.5\t900\t50\t9\t1\n"
    "0\t0\t2\t900\t50\t9\t1\n0\t1\t3\t900\n",
    "VDD_CORE_A current(7)=2A\nVDD_CORE_V volt(15)=0.5V\nVDD_CORE_A current(7)=6A\n"
    "VDD_CORE_V volt(15)=0.5V\n",
    "RAM 900/3964MB (lfb 36x4MB) CPU [10%@102,off] GR3D_FREQ 42%@76 CPU@27.5C POM_5V_IN 1000/920\n",
    "01-02-2026 23:59:59 RAM 9/125MB CPU [1%@972] cpu@52.5C/60C VIN 20000mW/1mW/2mW\n"
    "01-03-2026 00:00:01 RAM 9/125MB CPU [1%@972] cpu@52.5C/60C VIN 10000mW/1mW/2mW\n"};

constexpr std::array kTraces = {
    "time_s,duration_s\n0,1\n100,0.25\n2,0.5\n"sv,
    "start_s,end_s\n0,1\n2,2.5\n100,100.25\n"sv,
    "1700000000000\n1700000002000\n1700000100000\n"sv,
    "Date;Time;Duration (ms)\n2024-01-01;23:59:00;1\n2024-01-02;00:00:40;0,25\n"sv,
    "time_s,state\n0,Busy\n1,Idle\n2,Busy\n2.5,Idle\n"sv,
    "\"(PDH-CSV 4.0)\",\"\\\\PC\\PhysicalDisk(0 C:)\\% Idle Time\"\n\"01/13/2024 10:00:00\",\" \"\n"
    "\"01/13/2024 10:00:01\",\"50\"\n\"01/13/2024 10:00:02\",\"100\"\n"sv,
    "128166481000000000,hm,1,Write,0,512,10000000\n128166481020000000,hm,1,Read,0,512,5000\n"sv,
    "  8,0 1 1 0.000000000 697 D WS 8 + 8 [a]\n  8,0 1 2 1.000000000 697 C WS 8 + 8 [0]\n"
    "  8,0 1 3 9.000000000 697 D R 16 + 8 [a]\nCPU1 (8,0):\n"sv,
    "fio version 3 iolog\n1 /a add\n5 /a read 0 9\n2000005 /a write 0 9\n"sv,
    "fio version 2 iolog\n/a add\n/a read 0 9\n/a wait 2000000 0\n/a write 0 9\n"sv,
    "\xD4\xC3\xB2\xA1\2\0\4\0\0\0\0\0\0\0\0\0\xFF\xFF\0\0\1\0\0\0"
    "\1\0\0\0\0\0\0\0\0\0\0\0<\0\0\0\x70\0\0\0\0\0\0\0\0\0\0\0<\0\0\0"sv,
    "\n\r\r\n\x1C\0\0\0M<+\x1A\1\0\0\0\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x1C\0\0\0"
    "\1\0\0\0\x14\0\0\0\1\0\0\0\0\0\0\0\x14\0\0\0"
    "\6\0\0\0 \0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0<\0\0\0 \0\0\0"sv};

void read_table(std::string_view input) {
  const bool timed = take_choice(input, 2) == 1;
  tabular::TableReader table{tabular::LineReader(saved(input))};
  std::optional<tabular::TimeColumn> times;
  if (timed && !table.columns().empty()) times.emplace(table, 0, tabular::TimeOptions{"h"});
  while (table.next()) {
    if (times) times->read(table);
    for (std::size_t column = timed ? 1 : 0; column < table.columns().size(); ++column) {
      try {
        std::ignore = table.number(column);
        std::ignore = table.number_text(column);
      } catch (const InputError&) {
        // Text in one column is no reason to leave the others unread.
      }
    }
  }
}

void read_any_log(std::string_view input) {
  const std::array<measure::LogOptions, 4> options = {
      {{},
       {.interval_s = 1, .idle_s = 0.5, .telemetry = scratch() / "telemetry.csv"},
       {.columns = {.time = "1:s", .power = "2:mW", .date_order = "dmy"}, .from_s = 0.5},
       {.run = measure::RunTime{1657568326, 1, 3600}}}};
  const measure::LogOptions& chosen = options[take_choice(input, options.size())];
  measure::cost_text(measure::cost_json(measure::read_log(saved(input), chosen)), true);
}

/// A reader is only right if what it lets through can be simulated.
void simulate_all(const power::TraceSource& trace, const power::Device& device) {
  power::SimulationSettings settings;
  for (std::size_t kind = 0; kind < power::kPolicyNames.size(); ++kind) {
    settings.policies.push_back(static_cast<power::PolicyKind>(kind));
  }
  const auto runs = power::simulate(trace, {&device, 1}, settings);
  power::summary_text(runs, 1, settings);
  power::summary_json(runs, settings);
}

}  // namespace

Target table_target() {
  Target target{{}, read_table};
  for (const char* log : kLogs) target.seeds.push_back(with_choice(0, log));
  return target;
}

Target log_target() {
  Target target{{with_choice(0, sample("tests/stored/dqn/telemetry.csv"))}, read_any_log};
  for (const char* log : kLogs) target.seeds.push_back(with_choice(1, log));
  return target;
}

Target trace_target() {
  return {{kTraces.begin(), kTraces.end()},
          [device = power::load_device("nas")](std::string_view input) {
            simulate_all(power::trace_file(saved(input), {}), device);
          }};
}

Target device_target() {
  Target target{{}, [trace = saved(kTraces[0])](std::string_view input) {
                  const power::Device device = power::parse_device(input, "input");
                  simulate_all(power::trace_file(trace, {}), device);
                }};
  for (const auto& device : power::shipped_devices()) target.seeds.emplace_back(device.text);
  return target;
}

}  // namespace poise::fuzz

#include <sys/fsuid.h>
#include <sys/stat.h>

#include <fstream>
#include <functional>
#include <map>

#include "measure/ledger.hpp"
#include "measure/sensor.hpp"
#include "measure/summary.hpp"
#include "testing.hpp"

namespace poise::measure {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using Files = std::map<std::string, std::string>;

/// A fake /sys, whose sensors are read once a simulated second.
class Board : public testing::Test {
 protected:
  void put(const std::string& folder, const Files& files) {
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories((root_ / folder / name).parent_path());
      std::ofstream(root_ / folder / name) << text << '\n';
    }
  }

  /// A RAPL zone that draws `watts`, wrapping at `range_uj`.
  void zone(const std::string& id, const std::string& name, double watts, std::int64_t start_uj = 0,
            std::int64_t range_uj = 262'143'328'850) {
    const std::string folder = "sys/class/powercap/" + id;
    put(folder, {{"name", name}, {"max_energy_range_uj", std::to_string(range_uj)}});
    changes_.emplace_back([=, this](int second) {
      put(folder, {{"energy_uj",
                    std::to_string((start_uj + std::llround(watts * 1e6) * second) % range_uj)}});
    });
  }

  void hwmon(int number, const Files& files) {
    put(fmt::format("sys/class/hwmon/hwmon{}", number), files);
  }

  void thermal(int number, const std::string& type, const std::string& millidegrees) {
    put(fmt::format("sys/class/thermal/thermal_zone{}", number),
        {{"type", type}, {"temp", millidegrees}});
  }

  /// Rails at 5 V that draw these milliwatts, laid out as on JetPack 5 and 6.
  void ina3221(int number, const std::vector<std::pair<std::string, double>>& rails) {
    hwmon(number, {{"name", "ina3221"},
                   {"in7_label", "sum of shunt voltages"},
                   {"in7_input", "9999"},
                   {"curr4_input", "9999"}});
    for (std::size_t k = 1; k <= rails.size(); ++k) {
      hwmon(number, {{fmt::format("in{}_label", k), rails[k - 1].first},
                     {fmt::format("in{}_input", k), "5000"},
                     {fmt::format("curr{}_input", k), fmt::format("{}", rails[k - 1].second / 5)}});
    }
  }

  void gpus(const char* kinds) {
    setenv("FAKE_GPUS", kinds, 1);
    std::filesystem::create_directories(root_ / "usr/lib");
    std::filesystem::create_symlink(POISE_FAKE_NVML, root_ / "usr/lib/libnvidia-ml.so.1");
  }

  Machine found() {
    for (const auto& change : changes_) change(0);
    return find_sensors(root_.path(), true);
  }

  Json measured(int seconds = 10, const std::vector<std::string>& rails = {}) {
    const Machine machine = found();
    std::vector<Channel> channels;
    for (const auto& sensor : machine.sensors)
      channels.insert(channels.end(), sensor->channels.begin(), sensor->channels.end());
    tidy_names(channels);
    Ledger ledger(channels, choose_total(channels, rails));
    for (int second = 0; second <= seconds; ++second) {
      for (const auto& change : changes_) change(second);
      std::vector<double> row;
      for (const auto& sensor : machine.sensors) {
        row.resize(row.size() + sensor->channels.size(), kNoReading);
        sensor->read(std::span(row).last(sensor->channels.size()));
      }
      ledger.add(second, row);
    }
    return cost_json(ledger.cost(seconds));
  }

  static double watts(const Json& cost) {
    return cost.at("energy_j").get<double>() / cost.at("seconds").get<double>();
  }
  static double mean(const Json& cost, const char* key) {
    return cost.at("readings").at(key).at("mean");
  }
  static std::vector<std::string> keys(const Json& object) {
    std::vector<std::string> names;
    for (const auto& item : object.items()) names.push_back(item.key());
    return names;
  }

  test::ScratchDir root_;
  std::vector<std::function<void(int)>> changes_;
};

TEST_F(Board, WithoutSensorsEnergyIsUnknownNotZero) {
  const Json cost = measured();
  for (const char* key :
       {"energy_j", "mean_power_w", "peak_power_w", "scope", "peak_temperature_c"})
    EXPECT_TRUE(cost.at(key).is_null()) << key;
}

// codecarbon#322, powerjoular#45
TEST_F(Board, ACounterThatWrapsGivesTheEnergySpent) {
  zone("intel-rapl:0", "package-0", 1, 262'143'000'000);
  EXPECT_NEAR(measured(1).at("energy_j"), 1, 1e-6);
}

// codecarbon#1309
TEST_F(Board, AStepBackWithNoRangeIsAFlaggedGap) {
  zone("intel-rapl:0", "package-0", 10, 0, 55'000'000);
  std::filesystem::remove(root_ / "sys/class/powercap/intel-rapl:0/max_energy_range_uj");
  const Json cost = measured();
  EXPECT_NEAR(cost.at("energy_j"), 90, 1e-6);
  EXPECT_EQ(cost.at("partial"), true);
  EXPECT_THAT(cost.at("notes").dump(), HasSubstr("stepped back"));
}

TEST_F(Board, AResetIsNotTakenForAWrap) {
  zone("intel-rapl:0", "package-0", 10, 0, 55'000'000);
  put("sys/class/powercap/intel-rapl:0", {{"max_energy_range_uj", "262143328850"}});
  EXPECT_NEAR(measured().at("energy_j"), 90, 1e-6);
}

// zeus#91
TEST_F(Board, ThreeWrapsInOneRunAreAllCounted) {
  zone("intel-rapl:0", "package-0", 100, 0, 310'000'000);
  EXPECT_NEAR(measured().at("energy_j"), 1000, 1e-6);
}

// codecarbon#117
TEST_F(Board, EnergySpentBetweenPollsIsKept) {
  zone("intel-rapl:0", "package-0", 0);
  changes_.emplace_back([this](int second) {
    put("sys/class/powercap/intel-rapl:0", {{"energy_uj", second < 4 ? "0" : "7920000000"}});
  });
  EXPECT_NEAR(measured().at("energy_j"), 2.2 * 3600, 1e-6);
}

// codecarbon#950
TEST_F(Board, OverlappingRaplZonesAreNeverAdded) {
  zone("intel-rapl:0", "package-0", 3.78);
  zone("intel-rapl:0:0", "core", 0.84);
  zone("intel-rapl:0:1", "uncore", 0.21);
  zone("intel-rapl:1", "psys", 9.61);
  zone("intel-rapl-mmio:0", "package-0", 3.78);
  EXPECT_NEAR(watts(measured()), 3.78, 1e-9);
  EXPECT_NEAR(watts(measured(10, {"PSYS"})), 9.61, 1e-9);
  EXPECT_THAT([this] { measured(10, {"psys", "package-0"}); }, test::refuses("may overlap"));
  EXPECT_THAT(
      [this] {
        measured(10, {"package-0", "package-0.core"});
      },
      test::refuses("may overlap"));
}

// codecarbon#1274
TEST_F(Board, MirroredDiesCountOnceAndRealSocketsAdd) {
  put("sys/devices/system/cpu", {{"modalias", "cpu:type:x86,ven0002fam0017mod0001:feature:,0000"}});
  zone("intel-rapl:0", "package-0-die-0", 68, 7'000'000'000);
  zone("intel-rapl:0:0", "core", 0.5);
  zone("intel-rapl:1", "package-0-die-1", 68, 7'000'000'000);
  EXPECT_THAT(keys(measured().at("rails")), ElementsAre("package-0-die-0"));
  EXPECT_NEAR(watts(measured()), 68, 1e-9);
  zone("intel-rapl:2", "package-1-die-0", 68, 7'000'000'000);
  zone("intel-rapl:3", "package-1-die-1", 10, 9'000'000'000);
  EXPECT_NEAR(watts(measured()), 146, 1e-9);
}

// carbontracker#93
TEST_F(Board, NestedDramIsNamedAndAddedOnce) {
  zone("intel-rapl:0", "package-0", 30);
  zone("intel-rapl:0:0", "dram", 5);
  put("sys/class/powercap/intel-rapl:0/intel-rapl:0:0", {{"name", "dram"}, {"energy_uj", "1"}});
  const Json cost = measured();
  EXPECT_NEAR(watts(cost), 35, 1e-9);
  EXPECT_THAT(cost.at("scope").dump(), HasSubstr("package-0 + package-0.dram"));
}

// scaphandre#349, node_exporter#1892
TEST_F(Board, ARootOnlyCounterGivesTheRemedyAndNoZero) {
  zone("intel-rapl:0", "package-0", 30);
  found();
  changes_.clear();
  chmod(root_.path().c_str(), 0755);
  chmod((root_ / "sys/class/powercap/intel-rapl:0/energy_uj").c_str(), 0);
  constexpr uid_t kNobody = 65'534;
  const int user = setfsuid(kNobody);  // Root could read it regardless.
  const Machine machine = found();
  const Json cost = measured();
  setfsuid(user);
  EXPECT_THAT(machine.problems, ElementsAre(HasSubstr("sudo chmod a+r")));
  EXPECT_TRUE(cost.at("energy_j").is_null());
}

TEST_F(Board, ACounterThatNeverMovesGivesNoZero) {
  zone("intel-rapl:0", "package-0", 0, 1234);
  const Json cost = measured();
  EXPECT_TRUE(cost.at("energy_j").is_null());
  EXPECT_THAT(cost.at("notes").dump(), HasSubstr("did not move"));
}

// jetson_stats#51
TEST_F(Board, TheNanosInputStandsAlone) {
  const std::vector<std::pair<std::string, std::string>> rails = {
      {"POM_5V_IN", "2793"}, {"POM_5V_GPU", "76"}, {"POM_5V_CPU", "1222"}};
  for (std::size_t k = 0; k < rails.size(); ++k) {
    put("sys/bus/i2c/drivers/ina3221x/6-0040/iio:device0",
        {{fmt::format("rail_name_{}", k), rails[k].first},
         {fmt::format("in_power{}_input", k), rails[k].second},
         {fmt::format("in_voltage{}_input", k), "5080"},
         {fmt::format("in_current{}_input", k), "550"}});
  }
  put("sys/devices/gpu.0", {{"load", "425"}});
  thermal(0, "AO-therm", "30000");
  thermal(1, "CPU-therm", "48500");
  thermal(4, "PMIC-Die", "100000");
  const Json cost = measured();
  EXPECT_NEAR(watts(cost), 2.793, 1e-9);
  EXPECT_NEAR(watts(measured(10, {"POM_5V_CPU", "POM_5V_GPU"})), 1.298, 1e-9);
  EXPECT_NEAR(mean(cost, "voltage.POM_5V_IN_v"), 5.08, 1e-9);
  EXPECT_NEAR(mean(cost, "current.POM_5V_IN_a"), 0.55, 1e-9);
  EXPECT_NEAR(mean(cost, "load.gpu_pct"), 42.5, 1e-9);
  EXPECT_EQ(cost.at("peak_temperature_c"), 48.5);
}

// jetson_stats#344
TEST_F(Board, TheAgxOrinAddsThreeOfItsFourRails) {
  if (POISE_STATIC) GTEST_SKIP() << "a static build loads no driver";
  ina3221(1, {{"VDD_GPU_SOC", 2801}, {"VDD_CPU_CV", 400}, {"VIN_SYS_5V0", 4536}});
  ina3221(2, {{"NC", 0}, {"VDDQ_VDD2_1V8AO", 604}, {"NC", 0}});
  put("sys/class/devfreq/17000000.gpu/device",
      {{"of_node/name", std::string("gpu\0", 4)}, {"load", "999"}});
  gpus("p");
  const Json cost = measured();
  EXPECT_NEAR(watts(cost), 7.737, 1e-9);
  EXPECT_EQ(cost.at("rails").size(), 5);
  EXPECT_NEAR(mean(cost, "load.gpu_pct"), 99.9, 1e-9);
}

TEST_F(Board, TheOrinNanoAndThorHaveAnInput) {
  ina3221(1, {{"VDD_IN", 5540}, {"VDD_CPU_GPU_CV", 1595}, {"VDD_SOC", 1235}});
  EXPECT_NEAR(watts(measured()), 5.54, 1e-9);
  ina3221(1, {{"VDD_GPU", 5540}});
  hwmon(2, {{"name", "ina238"}, {"label", "VIN"}, {"power1_input", "21000000"}});
  EXPECT_NEAR(watts(measured()), 21, 1e-9);
}

// procfs#698; the meter's own test has a sensor that hangs.
TEST_F(Board, ZonesThatFailOrAreOffAreSkippedAndColdOnesKept) {
  thermal(0, "cv0-thermal", "-256000");
  thermal(1, "gpu-thermal", "");
  put("sys/class/thermal/thermal_zone2", {{"type", "cv1-thermal"}});
  mkfifo((root_ / "sys/class/thermal/thermal_zone2/temp").c_str(), 0600);
  thermal(3, "cpu-thermal", "-5500");
  hwmon(0, {{"name", "cpu_thermal"}, {"temp1_input", "-5500"}});
  const Json cost = measured();
  EXPECT_THAT(keys(cost.at("readings")), ElementsAre("temperature.cpu-thermal_c"));
  EXPECT_EQ(cost.at("mean_temperature_c"), -5.5);
}

TEST_F(Board, HwmonIsChosenByNameAndLabel) {
  hwmon(0, {{"name", "k10temp"},
            {"temp1_label", "Tctl"},
            {"temp1_input", "77000"},
            {"temp2_label", "Tdie"},
            {"temp2_input", "50000"}});
  hwmon(1, {{"device/name", "coretemp"},
            {"device/temp1_label", "Package id 0"},
            {"device/temp1_input", "41000"},
            {"device/temp2_label", "Core 0"},
            {"device/temp2_input", "40000"}});
  hwmon(2, {{"name", "drivetemp"}, {"temp1_input", "35000"}});
  hwmon(3, {{"name", "zenergy"},
            {"energy1_label", "Ecore000"},
            {"energy1_input", "1"},
            {"energy9_label", "Esocket0"}});
  changes_.emplace_back([this](int second) {
    hwmon(3, {{"energy9_input", std::to_string(second * 80'000'000)}});
  });
  const Json cost = measured();
  EXPECT_THAT(keys(cost.at("readings")),
              ElementsAre("temperature.k10temp.Tdie_c", "temperature.coretemp.Package_id_0_c"));
  EXPECT_NEAR(watts(cost), 80, 1e-9);
  zone("intel-rapl:0", "package-0", 80);
  EXPECT_NEAR(watts(measured()), 80, 1e-9);
}

TEST_F(Board, MetersOfUnknownWiringAreNeverAdded) {
  hwmon(0, {{"name", "ina219"},
            {"in0_input", "12"},
            {"in1_input", "5100"},
            {"curr1_input", "600"},
            {"power1_input", "3060000"}});
  EXPECT_NEAR(watts(measured()), 3.06, 1e-9);
  EXPECT_NEAR(mean(measured(), "voltage.ina219_v"), 5.1, 1e-9);
  hwmon(1, {{"name", "power_meter"}, {"power1_average", "2000000"}});
  EXPECT_THAT(measured().at("notes").dump(), HasSubstr("choose with --rail"));
  EXPECT_NEAR(watts(measured(10, {"power_meter.power1"})), 2, 1e-9);
}

TEST_F(Board, AGpusPowerIsNeitherTheCpusNorAddedToIt) {
  hwmon(0, {{"name", "amdgpu"}, {"power1_average", "30000000"}});
  EXPECT_FALSE(find_sensors(root_.path(), false).has_rail(Role::kGpu));
  EXPECT_FALSE(find_sensors(root_.path(), false).has_rail(Role::kUnknown));
  EXPECT_TRUE(find_sensors(root_.path(), true).has_rail(Role::kGpu));
  put("sys/class/powercap/intel-rapl:0", {{"name", "package-0"}, {"energy_uj", "1"}});
  EXPECT_TRUE(find_sensors(root_.path(), true).has_rail(Role::kProcessor));
  EXPECT_FALSE(find_sensors(root_.path(), true).has_rail(Role::kGpu));
}

TEST_F(Board, AMeterThatAveragesIsAsSlowAsItsInterval) {
  hwmon(0, {{"name", "power_meter"},
            {"power1_average", "2000000"},
            {"power1_average_interval", "5000"}});
  EXPECT_EQ(measured().at("sensor_period_s"), 5);
  EXPECT_EQ(measured().at("sound"), false);
}

TEST_F(Board, ThePi5sRailsPairByName) {
  put("sys/firmware/devicetree/base", {{"model", "Raspberry Pi 5 Model B Rev 1.0"}});
  EXPECT_THAT(found().problems, Contains(HasSubstr("vcgencmd")));
  put("usr/bin", {{"vcgencmd",
                   "#!/bin/sh\n[ $1 = pmic_read_adc ] && printf '%s\\n' ' 3V3_SYS_A "
                   "current(1)=0.10000000A' 'VDD_CORE_A current(7)=2.00000000A' "
                   "'VDD_CORE_V volt(15)=0.90000000V' ' 3V3_SYS_V volt(9)=3.30000000V' ' EXT5V_V "
                   "volt(24)=5.06788000V'"}});
  chmod((root_ / "usr/bin/vcgencmd").c_str(), 0755);
  const Json cost = measured(1);
  EXPECT_NEAR(watts(cost), 2.13, 1e-9);
  EXPECT_THAT(cost.at("scope").dump(), HasSubstr("not the whole board"));
}

// powertop#167
TEST_F(Board, ABatteryCountsWhileItDischargesWhateverTheSign) {
  const Files gauge = {{"type", "Battery"},
                       {"status", "Discharging"},
                       {"voltage_now", "12000000"},
                       {"current_now", "-500000"}};
  put("sys/class/power_supply/BAT0", gauge);
  put("sys/class/power_supply/mouse", gauge);
  put("sys/class/power_supply/mouse", {{"scope", "Device"}});
  put("sys/class/power_supply/ucsi-source-psy-1",
      {{"type", "USB"}, {"voltage_now", "20000000"}, {"current_now", "3000000"}});
  EXPECT_NEAR(watts(measured()), 6, 1e-9);
  put("sys/class/power_supply/BAT0", {{"status", "Charging"}});
  EXPECT_TRUE(measured().at("energy_j").is_null());
  EXPECT_THAT(found().problems, Contains(HasSubstr("unplug")));
}

// codecarbon#1316, transformers#31523
TEST_F(Board, AGpuWithoutACounterHasItsPowerIntegratedAndSaysSo) {
  if (POISE_STATIC) GTEST_SKIP() << "a static build loads no driver";
  gpus("p");
  const Json cost = measured();
  EXPECT_NEAR(watts(cost), 200, 1e-9);
  EXPECT_EQ(cost.at("rails").at("gpu0").at("method"), "integrated power");
  EXPECT_EQ(mean(cost, "load.gpu0_pct"), 75);
  EXPECT_EQ(mean(cost, "memory.gpu0_mib"), 1024);
  EXPECT_EQ(cost.at("peak_temperature_c"), 60);
}

// powerjoular#77, nvidia-co2#1
TEST_F(Board, GpusAddUpAndOneWithoutReadingsMakesTheSumPartial) {
  if (POISE_STATIC) GTEST_SKIP() << "a static build loads no driver";
  gpus("cpx");
  const Json cost = measured();
  EXPECT_NEAR(watts(cost), 250, 1e-6);
  EXPECT_EQ(cost.at("partial"), true);
  EXPECT_EQ(cost.at("rails").at("gpu0").at("method"), "energy counter");
  zone("intel-rapl:0", "package-0", 30);
  EXPECT_NEAR(watts(measured()), 280, 1e-6);
}

TEST_F(Board, ABrokenDriverIsNamed) {
  if (POISE_STATIC) GTEST_SKIP() << "a static build loads no driver";
  gpus("!");
  EXPECT_THAT(found().problems, ElementsAre(HasSubstr("reboot")));
}

TEST_F(Board, SystemLoadIsAShareOfAllCores) {
  put("proc", {{"meminfo", "MemTotal:  4096000 kB\nMemFree: 1 kB\nMemAvailable:    3072000 kB"}});
  changes_.emplace_back([this](int s) {
    put("proc", {{"stat", fmt::format("cpu  {} 0 {} {} {} 0 0 0 {} 0", 75 * s, 25 * s, 290 * s,
                                      10 * s, 50 * s)}});
  });
  const Json cost = measured();
  EXPECT_EQ(mean(cost, "load.all_cores_pct"), 25);
  EXPECT_EQ(mean(cost, "memory.system_mib"), 1000);
}

}  // namespace
}  // namespace poise::measure

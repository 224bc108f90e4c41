"""`poise measure --log` on logs as each tool writes them."""

import csv
import json
from datetime import datetime, timedelta, timezone

import pytest
from pytest import approx


@pytest.fixture
def read(poise):
    def read(text, *options):
        (poise.folder / "log").write_text(text)
        return poise.json("measure", "--log", "log", *options)

    return read


@pytest.fixture
def refused(poise):
    def refused(text, *options):
        (poise.folder / "log").write_text(text)
        return poise.refusal("measure", "--log", "log", *options)

    return refused


def notes(cost):
    return " ".join(cost["notes"])


def rail_means(cost):
    return {name: rail["mean_power_w"] for name, rail in cost["rails"].items()}


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("tegrastats_nano.log", [], {"samples": 114, "mean_power_w": 4.43674, "energy_j": None}),
        ("tegrastats_xavier_nx.log", [], {"seconds": 105, "mean_power_w": 12.79178}),
        ("tegrastats_agx_orin_4rails.log", [], {"seconds": 62, "mean_power_w": 10.32559}),
        ("jtop_custom_orin.csv", ["--power", "puissance tot:mW"], {"mean_power_w": 22.65613}),
        ("nvidia_smi_rtx4090.csv", [], {"samples": 2311, "seconds": 16.259, "energy_j": 2843.77}),
        ("nvidia_smi_h100_mig.csv", [], {"mean_power_w": 71.15, "energy_j": None}),
        ("turbostat_two_sockets.tsv", ["--interval", 5], {"energy_j": 5 * (37.55 + 10.37)}),
        ("turbostat_two_sockets.tsv", ["--rail", "package"], {"mean_power_w": 37.55}),
        ("usb_tc66.csv", [], {"samples": 1500, "seconds": 304.28, "energy_j": 2161.43}),
        ("usb_fnirsi.txt", [], {"samples": 9, "seconds": 0.049}),
    ],
)
def test_real_logs(poise, shared, name, options, expected):
    cost = poise.json("measure", "--log", shared / "measure/logs" / name, *options)
    assert {key: cost[key] for key in expected} == approx(expected, rel=5e-6)


@pytest.mark.parametrize(
    ("name", "duration", "means"),
    [
        ("classic", "1:33:08", [22.59, 0.00, 0.38, 46.34, 44.61, 1.22, 0.00]),
        ("numba", "1:02:04", [22.93, 0.00, 0.41, 46.52, 44.64, 1.22, 0.00]),
        ("dql_gpu", "2:02:50", [22.71, 7.83, 0.61, 47.68, 44.36, 1.39, 0.10]),
        ("dql_cpu", "3:23:04", [23.07, 0.00, 0.42, 47.24, 45.66, 1.26, 0.00]),
        ("dql_target_gpu", "1:01:16", [22.53, 6.28, 0.62, 48.06, 44.71, 1.36, 0.10]),
        ("dql_target_cpu", "0:31:07", [23.13, 0.00, 0.42, 46.92, 45.46, 1.25, 0.00]),
    ],
)
def test_the_studys_tables(poise, shared, name, duration, means):
    log = shared / f"measure/study/jetson-metrics-{name}.csv"
    cost = poise.json("measure", "--log", log, "--episodes", 15000, "--rail", "cpu")
    mean = {key: reading["mean"] for key, reading in cost["readings"].items()}
    found = [mean["load.cpu_pct"], mean["load.gpu_pct"], mean["memory.system_pct"] / 100]
    found += [mean["temperature.cpu_c"], mean["temperature.gpu_c"], *rail_means(cost).values()]
    assert str(timedelta(seconds=cost["seconds"])) == duration
    assert found == approx(means, abs=0.005)
    if name == "classic":
        assert cost["episodes_per_wh"] == approx(7915, rel=0.01)


def nano_line(milliwatts):
    return (
        "RAM 900/3964MB (lfb 36x4MB) SWAP 0/4096MB (cached 0MB) IRAM 0/252kB(lfb 252kB) "
        "CPU [10%@102,30%@102,off,off] EMC_FREQ 3%@204 GR3D_FREQ 42%@76 APE 25 CPU@27.5C PMIC@100C "
        f"CV0@-256C POM_5V_IN {milliwatts}/920 POM_5V_GPU 100/1 POM_5V_CPU 500/119\n"
    )


def test_tegrastats_counts_the_input_and_its_present_value(read):
    cost = read(nano_line(1000) + "\n" + nano_line(3000), "--interval", 0.5)
    assert cost["energy_j"] == 1
    assert rail_means(cost) == {"POM_5V_IN": 2, "POM_5V_GPU": 0.1, "POM_5V_CPU": 0.5}
    assert {key: reading["mean"] for key, reading in cost["readings"].items()} == {
        "memory.system_mib": 900,
        "load.all_cores_pct": 10,
        "load.gpu_pct": 42,
        "temperature.CPU_c": 27.5,
    }


def test_tegrastats_of_other_releases(read):
    fields = "RAM 9/125MB CPU [1%@972] GR3D_FREQ @[1000,1000] cpu@52.5C/60C NC 0mW/0mW NC 0mW/0mW"
    rails = "VDD_GPU 900mW/1mW/2mW VIN 20000mW/1mW/2mW"
    cost = read(f"01-02-2026 23:59:59 {fields} {rails}\n01-03-2026 00:00:01 {fields} {rails}\n")
    assert (cost["energy_j"], cost["peak_temperature_c"]) == (40, 52.5)
    without_root = read("RAM 9/125MB cpu [17%,13%]@408 GR3D 3%@76\n")
    assert without_root["readings"]["load.all_cores_pct"]["mean"] == 15
    assert without_root["energy_j"] is None and "sudo" in notes(without_root)


def test_jtop(read):
    header = "time,uptime,CPU1,CPU2,RAM,GPU,Temp cv0,Temp cpu,Power VDD_GPU_SOC,Power VDD_CPU_CV,"
    header += "Power VIN_SYS_5V0,Power VDDQ_VDD2_1V8AO,Power TOT,jetson_clocks,nvp model\n"
    row = '2024-05-06 10:28:3{}.003209,"1 day, 0:00:01",9,OFF,0.25,3.5,-256,44.5,'
    row += "2801,400,4536,604,8341,OFF,MAXN\n"
    cost = read(header + row.format(0) + row.format(2))
    assert cost["energy_j"] == approx(2 * 7.737)
    assert cost["readings"]["memory.system_pct"]["mean"] == 25
    assert cost["mean_temperature_c"] == 44.5

    header = "time,uptime,jetson_clocks,nvp model,CPU1,GPU,RAM,Temp PMIC,power cur,power avg\n"
    row = "2020-09-03 10:28:3{}.5,0:10:01,OFF,MAXN,9,0,2048000,100,3000,1000\n"
    cost = read(header + row.format(0) + row.format(2))
    assert (cost["energy_j"], cost["peak_temperature_c"]) == (6, None)


def test_nvidia_smi_adds_gpus_and_marks_a_missing_one(read, refused):
    cells = ["50.00 W", "200.00 W", "[Not Supported]"]
    rows = [(f"2024/01/02 10:00:0{s}.00{i}", i, cells[i]) for s in range(5) for i in range(3)]
    cost = read(
        "timestamp, index, power.draw [W]\n" + "".join(f"{t}, {i}, {w}\n" for t, i, w in rows)
    )
    assert (cost["mean_power_w"], cost["peak_power_w"], cost["partial"]) == (250, 250, True)
    assert cost["energy_j"] == approx(1000)
    untimed = "index, power.draw [W]\n" + "".join(f"{i}, {w}\n" for _, i, w in rows)
    assert read(untimed, "--interval", 1)["energy_j"] == 1000
    unnamed = "timestamp, power.draw [W]\n" + "".join(f"{t}, {w}\n" for t, _, w in rows)
    assert "add index" in refused(unnamed)


def test_turbostat_uses_each_intervals_summary(read):
    block = "Core\tCPU\tBusy%\tBzy_MHz\tPkgTmp\tPkgWatt\tCorWatt\tRAMWatt\n"
    block += "-\t-\t2.5\t900\t50\t{0}\t4\t1\n0\t0\t2\t900\t50\t{0}\t4\t1\n0\t1\t3\t900\n"
    cost = read("turbostat version 2023\n" + block.format(9) + block.format(19), "--interval", 5)
    assert (cost["seconds"], cost["energy_j"], cost["mean_power_w"]) == (10, 150, 15)


def test_the_real_pmic_reading(poise, shared):
    cost = poise.json("measure", "--log", shared / "measure/logs/rpi5_pmic_read_adc.txt")
    assert (len(cost["rails"]), round(cost["mean_power_w"], 2)) == (12, 10.80)


def test_pmic_readings_repeat(read):
    block = "VDD_CORE_A current(7)={}A\nVDD_CORE_V volt(15)=0.5V\n"
    cost = read(block.format(2) + block.format(6) + "VDD_CORE_A curr", "--interval", 2)
    assert cost["energy_j"] == 4


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("time_s,power_w\n0,2\n1,4\n2,2", ""),
        ("Meter 7\n\nTime (ms);POWER [mW]\n0;2000,0\n;\n1000;4000,0\n2000;2000,0\n", ""),
        ("Time[S],Volt[V],Current[A],Power[W]\n0,5,0.4,2\n1,5,0.8,4\n2,5,0.4,2\n", ""),
        (
            "timestamp voltage_V current_mA dp_V\n1657568326 5 400 1\n"
            "1657568327 5 800 1\n1657568328 5 400 1\n",
            "",
        ),
        (
            "Date,Time,Watts\n2024-01-01,23:59:59,2\n2024-01-02,00:00:00,4\n2024-01-02,00:00:01,2\n",
            "",
        ),
        ("time_s,power_w\n0,2\n0.5,\n1,4\n,9\n1.5,[N/A]\n2,2\n", ""),
        ("time_s,power_w\n0,2\n1,3\n1,5\n2,2\n", ""),
        ("time_s,power_w\n0,2\n1,4\n0.99,4\n2,2\n", ""),
        ("time,power_w\n02:59:59,2\n03:00:00,4\n02:00:01,2\n", ""),
        ("time_s,energy_j\n0,10\n1,12\n2,16\n", ""),
        ("time_s,U (V),I (A),Power Factor\n0,200,0.02,0.5\n1,200,0.025,-0.8\n2,200,0.01,1\n", ""),
        ("time_s,U (V),I (A),PF (%)\n0,200,1,1\n1,200,2,1\n2,200,1,1\n", ""),
        ("time_s,U (V),I (A),PF\n0,5,0.4,----\n1,5,0.8,\n2,5,0.4,0\n", ""),
        ("time_s,U (V),I (A),factor\n0,5,0.4,10\n1,5,0.8,10\n2,5,0.4,10\n", ""),
        ("time_s,Power (W),Active Power (W)\n0,2,2\n1,4,4\n2,2,2\n", ""),
        ("time_s,I (A),cos phi\n0,0.02,50\n1,0.025,80\n2,0.01,100\n", "--volts 200"),
        ("Timestamp(ms),Current(uA)\n0,1e6\n1000,2e6\n2000,1e6\n", "--volts 2"),
        ("0;5;400\n1;5;800\n2;5;400\n", "--time 1:s --voltage 2:V --current 3:mA"),
        ("zeit,leistung\n0,2\n1,4\n2,2\n", "--time Zeit:s --power leistung:W"),
        ("power_w\n2\n4\n2\n", "--interval 1"),
        ("time_s,power_w\n0,0\n2,4\n4,0\n", "--from 1 --to 3"),
    ],
)
def test_a_meters_table_however_it_is_written(read, text, options):
    cost = read(text, *options.split())
    assert (cost["seconds"], cost["energy_j"]) == approx((2, 6))


def test_volts_times_amps_on_mains_is_called_apparent(read):
    def log(volts):
        return "time_s,Voltage (V),Current (A)\n" + "".join(f"{t},{volts},1\n" for t in range(20))

    mains, direct = read(log(230)), read(log(48))
    assert "apparent power" in notes(mains) and not mains["sound"]
    assert direct["notes"] == [] and direct["sound"]


def test_a_mains_meters_active_power_is_its_input(read):
    cost = read("time_s,Apparent Power (VA),Active Power (W)\n0,10,5\n1,10,5\n")
    assert (cost["energy_j"], cost["scope"]) == (5, "meter (everything behind that input)")


def counter_log(seconds, watts, tick_j):
    """A counter of watt-hours that is read each second."""
    rows = [f"{t},{1234 + (7 + watts * t) // tick_j * tick_j / 3600}\n" for t in range(seconds + 1)]
    return "time_s,Energy (Wh)\n" + "".join(rows)


@pytest.mark.parametrize("seconds", [5, 14, 40])
def test_a_counter_that_ticks_a_few_times_gives_no_energy(read, seconds):
    cost = read(counter_log(seconds, 8, 36))
    assert cost["energy_j"] is cost["mean_power_w"] is cost["peak_power_w"] is None
    assert not cost["sound"] and "moved only" in notes(cost)


@pytest.mark.parametrize("tick_j", [3.6, 7.2, 36])
def test_a_counters_ticks_are_no_peaks(read, tick_j):
    cost = read(counter_log(200, 8, tick_j))
    assert cost["sound"] and cost["energy_j"] == approx(1600, abs=tick_j)
    assert cost["peak_power_w"] == approx(8, rel=0.1)
    assert cost["sensor_period_s"] == approx(max(1, tick_j / 8), rel=0.05)


def test_a_counter_that_is_seldom_updated_has_no_peaks_either(read):
    rows = [f"{t},{(t + 8) // 10 * 80 + (t + 8) // 10 % 2 / 100}\n" for t in range(200)]
    assert read("time_s,energy_j\n" + "".join(rows))["peak_power_w"] == approx(8, rel=0.02)


def test_a_fine_counter_keeps_its_peak(read):
    rows = [f"{t},{t + t % 3 / 1000 + (t > 20) * 9}\n" for t in range(40)]
    assert read("time_s,energy_j\n" + "".join(rows))["peak_power_w"] == approx(10, rel=0.01)


def test_a_stray_stamp_adds_no_time(read):
    cost = read("time_s,power_w\n100,1\n101,1\n102,1\n3,1\n104,1\n105,1\n")
    assert cost["energy_j"] == 5 and "jumped back" in notes(cost)


@pytest.mark.parametrize(
    ("whole", "last"),
    [
        ("time_s,voltage_v,power_w\n10,5,12.50\n11,5,12.50\n", "12,5,12.50"),
        (nano_line(2000) * 2, nano_line(2000)[:-5]),
    ],
)
def test_a_line_cut_anywhere_is_left_out(read, whole, last):
    clean = read(whole, "--interval", 1)
    for length in range(max(1, len(last) - 12), len(last)):
        cost = read(whole + last[:length], "--interval", 1)
        assert cost["energy_j"] == clean["energy_j"] and "cut short" in notes(cost)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", "", "holds no readings"),
        ("time_s,power_w\n", "", "holds no readings"),
        ("time_s,leistung\n0,1\n", "", "--power COLUMN:UNIT"),
        ("0;5;1\n1;5;1\n", "", "with no header"),
        ("time_s,power\n0,1\n", "", "'power' has no unit of power; give it, as in --power 2:W or"),
        ("time_s,u_v,i_a,pf (%)\n0,230,1,50\n1,230,1,500\n", "", "line 3: 500 is no power factor"),
        ("time,power_w\n0,1\n", "", "--time-unit"),
        ("time_s,current_a\n0,1\n", "", "--volts"),
        ("time_s,power_w\n0,1\n1,oops\n2,1\n", "", "log, line 3: 'oops'"),
        ("time_s,power_w\n2,1\n1,1\n0,1\n", "", "run backwards"),
        ("time_s,power_w\n0,1\n", "--power watt", "unknown column 'watt'"),
        ("time_s,power_w\n0,1\n1,1\n", "--from 5", "before --from"),
        ("power_w\n1\n", "--interval 0", "positive"),
        ("time_s,power_w\n0,1\n", "--out log", "would replace the log"),
        ("time_s,power_w\n0,1\n", "--telemetry log", "would replace the log"),
        ("time_s,unix_s,telemetry_version\n0,,2\n", "", "later release"),
        (nano_line(1), "--rail POM_5V_IN --rail POM_5V_CPU", "may overlap"),
    ],
)
def test_what_cannot_be_known_is_asked_for(refused, text, options, cause):
    assert cause in refused(text, *options.split())


def test_idle_power_comes_from_before_the_window(read):
    log = "time_s,power_w\n" + "".join(f"{t},{1 if t < 10 else 5}\n" for t in range(31))
    assert read(log, "--idle", 9)["idle_power_w"] == 1
    assert read(log, "--from", 10, "--idle", 5)["idle_power_w"] == 1
    cost = read(log, "--from", 20, "--idle-power", 1, "--steps", 80)
    assert (cost["net"]["energy_j"], cost["net"]["energy_per_decision_j"]) == (40, 0.5)


def test_a_pipe_and_hostile_titles_become_plain_telemetry(poise):
    process = poise.start("measure", "--log", "-", "--telemetry", "t.csv", stdin=-1)
    process.communicate('time_s,"=cmd(1), x_w"\n0,2\n1,4\n')
    rows = list(csv.DictReader((poise.folder / "t.csv").read_text().splitlines()))
    assert [float(row["energy_j"]) for row in rows] == [0, 3]
    assert "power.cmd_1_x_w" in rows[0]


STARTED = datetime(2024, 3, 31, 23, 59, 50, tzinfo=timezone(timedelta(hours=2)))


@pytest.fixture
def run(poise):
    """A run of 20 s across midnight, on a machine two hours east of Greenwich."""
    poise.run("measure", "--episodes", 10, "--out", "cost.json", "--", "true")
    cost = json.loads((poise.folder / "cost.json").read_text())
    cost |= {"started_unix_s": STARTED.timestamp(), "seconds": 20, "utc_offset_s": 7200}
    cost["first_run_unix_s"] = cost["started_unix_s"]
    del cost["exit_status"]
    folder = poise.folder / "run"
    folder.mkdir()
    (folder / "summary.json").write_text(json.dumps({"steps": 7, "cost": cost}))
    return folder


def meter_log(stamp, seconds, busy_from=0):
    """1 W, but 9 W during the run."""
    rows = [
        f"{stamp(STARTED + timedelta(seconds=s))},{9 if busy_from <= s <= 20 else 1}\n"
        for s in seconds
    ]
    return "time,power_w\n" + "".join(rows)


@pytest.mark.parametrize(
    ("stamp", "options"),
    [
        (datetime.isoformat, []),
        (datetime.timestamp, []),
        (lambda time: f"{time:%Y-%m-%d %H:%M:%S}", []),
        (lambda time: f"{time:%H:%M:%S}", []),
        (lambda time: time.timestamp() - 1.7e9, ["--time-unit", "s", "--start", "23:59:20"]),
    ],
)
def test_a_log_is_attached_to_a_run_by_its_time(read, run, stamp, options):
    before = json.loads((run / "summary.json").read_text())
    for _ in range(2):
        cost = read(meter_log(stamp, range(-30, 60)), "--run", run, *options)
    assert (cost["energy_j"], cost["episodes_per_wh"]) == approx((180, 200))
    assert cost["own"] == before["cost"]
    assert json.loads((run / "summary.json").read_text()) == {"steps": 7, "cost": cost}
    assert len((run / "telemetry-log.csv").read_text().splitlines()) == 22


@pytest.mark.parametrize(
    ("seconds", "cause"),
    [
        (range(5, 60), "starts 5 s after"),
        (range(-30, 11), "ends 10 s before"),
        (range(-90, 90, 60), "--repeat-for 600"),
    ],
)
def test_a_log_that_cannot_measure_the_run_changes_nothing(refused, run, seconds, cause):
    before = {path: path.read_text() for path in run.iterdir()}
    assert cause in refused(meter_log(datetime.isoformat, seconds), "--run", run)
    assert {path: path.read_text() for path in run.iterdir()} == before


def edit_cost(run, **changes):
    """None removes a key."""
    summary = json.loads((run / "summary.json").read_text())
    for key, value in changes.items():
        summary["cost"][key] = value
        if value is None:
            del summary["cost"][key]
    (run / "summary.json").write_text(json.dumps(summary | {"seconds": 5.5}))


@pytest.mark.parametrize("first_run", [STARTED.timestamp() - 5.5, None])
def test_the_run_before_the_repeats_is_not_idle(read, run, first_run):
    edit_cost(run, runs=4, seconds=5, first_run_unix_s=first_run)
    # The row that is stamped -6 may have been taken after -5.5.
    cost = read(meter_log(datetime.isoformat, range(-30, 60), -6), "--run", run, "--idle", 8)
    assert (cost["idle_power_w"], cost["net"]["energy_j"]) == approx((1, 40))
    late = read(meter_log(datetime.isoformat, range(-4, 60), -6), "--run", run, "--idle", 8)
    assert late["net"] is None and "--idle-power" in notes(late)


def test_a_meters_thermometer_does_not_replace_the_runs(read, run):
    heat = {"temperature_sensor": "cpu", "mean_temperature_c": 60, "peak_temperature_c": 70}
    edit_cost(run, **heat)
    header, *rows = meter_log(datetime.isoformat, range(-30, 60)).splitlines()
    log = header + ",Temp(°C)\n" + "".join(row + ",28\n" for row in rows)
    cost = read(log, "--run", run)
    assert heat.items() <= cost.items()
    assert cost["readings"]["temperature.meter_c"]["mean"] == 28
    assert read(log, "--run", run, "--temperature", 3)["mean_temperature_c"] == 28


def test_the_samples_are_kept_whichever_file_names_the_run(poise, read, run):
    log = meter_log(datetime.isoformat, range(-30, 60))
    own = json.loads((run / "summary.json").read_text())["cost"]
    (run / "cost-2.json").write_text(json.dumps(own | {"telemetry": "telemetry-2.csv"}))
    (run / "sb3.json").write_text(json.dumps(own | {"exit_status": 0}))
    for file, samples in [
        ("summary.json", "telemetry-log.csv"),
        ("cost-2.json", "telemetry-log-2.csv"),
        ("sb3.json", "sb3-telemetry-log.csv"),
    ]:
        assert read(log, "--run", run / file)["telemetry"] == samples
        assert len((run / samples).read_text().splitlines()) == 22


@pytest.mark.parametrize("hours", [1, -7, 5.5])
@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M:%S", "%H:%M:%S"])
def test_a_log_from_another_time_zone_is_refused_with_its_remedy(read, refused, run, hours, form):
    def stamp(time):
        return (time + timedelta(hours=hours)).strftime(form)

    log = meter_log(stamp, range(-30, 60))
    message = refused(log, "--run", run)
    assert f"covers {stamp(STARTED - timedelta(seconds=30))} to " in message
    assert f"the run {STARTED.strftime(form)} to " in message
    assert f"{abs(hours)} h {'ahead' if hours > 0 else 'behind'}" in message
    assert read(log, "--run", run, "--start", message.split("'")[1])["energy_j"] == approx(180)

"""Opens each kind of report in Chromium, offline, and compares what it draws with the files."""

import csv
import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

TRACE = Path(__file__).resolve().parents[2] / "examples/power/home-nas.csv"
QUICK = ["--algo", "q", "--set", "train.max_steps=6000", "--set", "train.validate_every=2000"]
HOSTILE = '=<img src=x onerror=alert(1)><!--<script>|"&amp;'


class Report:
    def __init__(self, page):
        self.page = page

    def lines(self, chart):
        """Each drawn dataset's name and points, from the chart library itself."""
        drawn = self.page.locator(f"#chart-{chart} canvas").evaluate(
            "canvas => JSON.stringify(Chart.getChart(canvas).data.datasets"
            ".map(set => [set.label, set.data.map(({x, y}) => [x, y])]))"
        )
        return [(name, np.array(points)) for name, points in json.loads(drawn)]

    def table(self, name):
        header, *rows = self.page.locator(f"#table-{name} table").evaluate(
            "table => [...table.rows].map(row => [...row.cells].map(cell => cell.textContent))"
        )
        return [dict(zip(header, row, strict=True)) for row in rows]

    def headlines(self):
        return self.page.locator(".headline").all_text_contents()

    def warnings(self):
        return self.page.locator(".warning").all_text_contents()


@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )


@pytest.fixture
def browse(chromium, tmp_path):
    """Opens a report, and fails the test at any console message, error, dialog or request."""
    context = chromium.new_context(offline=True)
    faults = []

    def open_report(name="r.html", width=1200):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        address = (tmp_path / name).as_uri()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("Object.keys(Chart.instances).length") == (
            page.locator("canvas").count()
        )
        return Report(page)

    yield open_report
    context.close()
    assert faults == []


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def points_in(path, x, y):
    return np.array([[float(row[x]), float(row[y])] for row in rows_of(path) if row[y]])


def edit_summary(folder, **cost):
    path = folder / "summary.json"
    summary = json.loads(path.read_text())
    summary["cost"] |= cost
    path.write_text(json.dumps(summary))


def test_a_run_is_drawn_from_its_files(poise, browse, jetson, tmp_path):
    poise.run("train", "rig", *QUICK, "--interval", 0.001, "--out", "run")
    poise.run("report", "run", "--out", "r.html")
    report, run = browse(), tmp_path / "run"
    for chart, file, x, y in [
        ("return", "episodes.csv", "episode", "return"),
        ("epsilon", "episodes.csv", "episode", "epsilon"),
        ("loss", "episodes.csv", "episode", "loss"),
        ("validation-return", "validations.csv", "step", "mean_return"),
        ("power", "telemetry.csv", "time_s", "power_w"),
        ("temperature", "telemetry.csv", "time_s", "temperature_c"),
        ("load", "telemetry.csv", "time_s", "load.process_one_core_pct"),
    ]:
        np.testing.assert_array_equal(report.lines(chart)[0][1], points_in(run / file, x, y))

    (_, returns), (name, means) = report.lines("return")
    window = int(name.split()[-1])
    expected = [returns[max(0, end - window) : end, 1].mean() for end in range(1, len(returns) + 1)]
    np.testing.assert_allclose(means[:, 1], expected)
    assert {"setting": "train.max_steps", "value": "6000"} in report.table("settings")
    assert report.table("mean-metrics")[0]["power (W)"] == "5"
    assert report.warnings() == []


@pytest.mark.parametrize(
    ("env", "period_s"), [("rig", 0.02), ("MountainCar-v0", 1 / 30), ("Acrobot-v1", 0.2)]
)
def test_the_replay_scrubs_through_the_first_evaluated_episode(poise, browse, env, period_s):
    poise.run("train", env, *QUICK, "--out", "run")
    poise.run("report", "run", "--out", "r.html")
    steps = poise.json("eval", "run", "--episodes", 1)["steps"]
    page = browse(width=390).page
    picture = page.locator(".player svg")
    start = picture.inner_html()
    page.locator(".player input").press("End")
    assert page.locator(".player output").inner_text() == f"{min(steps * period_s, 60):.2f} s"
    assert picture.inner_html() != start
    page.locator(".player input").press("Home")
    assert picture.inner_html() == start
    page.get_by_role("button", name="Play").click()
    page.locator(".player output").filter(has_not_text="0.00 s").wait_for()


def test_a_sweep_has_bands_over_its_seeds(poise, browse, tmp_path):
    grid = ["--grid", "learn.discount=0.9,0.98", "--eval-episodes", 2]
    poise.run("sweep", "rig", *QUICK, *grid, "--seeds", 5, "--keep-runs", "--out", "sweep")
    poise.run("report", "sweep", "--out", "r.html")
    report = browse()
    (journal,) = (tmp_path / "sweep").glob("*.jsonl")
    records = [json.loads(line) for line in journal.read_text().splitlines()]
    lines = report.lines("return-1")
    assert [name for name, _ in lines[::3]] == ["learn.discount=0.9", "learn.discount=0.98"]
    for point in range(2):
        members = [record for record in records if record["member"] // 5 == point]
        median, low, high = (points for _, points in lines[3 * point : 3 * point + 3])
        curves = []
        for member in members:
            means = np.array(member["curve"]["mean_return"], dtype=float)
            steps = (np.arange(len(means)) + 0.5) * member["curve"]["bin_steps"]
            known = ~np.isnan(means)
            curves.append(np.interp(median[:, 0], steps[known], means[known]))
        np.testing.assert_allclose(
            [low[:, 1], median[:, 1], high[:, 1]], np.quantile(curves, [0.25, 0.5, 0.75], axis=0)
        )
        shown = float(report.table("results")[point]["policy return"].replace(",", ""))
        assert shown == pytest.approx(np.median([m["eval_mean_return"] for m in members]), 1e-3)

    # The same runs, read from their own folders, are grouped by their settings again.
    poise.run("report", "sweep/runs", "--out", "runs.html")
    for (_, alone), (_, swept) in zip(browse("runs.html").lines("return-1"), lines, strict=True):
        np.testing.assert_allclose(alone, swept, rtol=1e-5)


def test_runs_are_compared_and_unlike_scopes_are_flagged(poise, browse, jetson, tmp_path):
    for seed in range(2):
        poise.run("train", "rig", *QUICK, "--seed", seed, "--out", f"run{seed}")
        edit_summary(tmp_path / f"run{seed}", energy_j=2.5, episodes_per_wh=1234.56789 + seed)
    assert poise.json("report", "run0", "run1", "--out", "r.html")["warnings"] == []

    edit_summary(tmp_path / "run1", scope="package-0")
    poise.run("report", "run0", "run1", "./run1/", "--out", "r.html", "--tables", "t")
    report = browse(width=390)
    (warning,) = report.warnings()
    assert "scopes differ" in warning and "package-0 for run1" in warning and "VDD_IN" in warning
    assert [row["episodes/Wh"] for row in report.table("energy")] == ["1,235", "1,236"]
    assert rows_of(tmp_path / "t/table-energy.csv")[0]["episodes/Wh"] == "1234.56789"
    assert "| run1 | 2.5 | 1,236 |" in (tmp_path / "t/table-energy.md").read_text()
    with report.page.expect_download() as saved:
        report.page.locator("#table-energy").get_by_text("CSV").click()
    assert saved.value.path().read_bytes() == (tmp_path / "t/table-energy.csv").read_bytes()


WHOLE = "(everything behind that input)"


@pytest.fixture
def boards(poise, jetson, tmp_path):
    """One seed on two back ends, with the costs of repeats."""
    for name, backend, seconds, rail in [("a", "scalar", 4, "VDD_IN"), ("b", "simd", 0.5, "meter")]:
        poise.run("train", "rig", *QUICK, "--backend", backend, "--out", f"all/{name}")
        edit_summary(
            tmp_path / "all" / name,
            seconds=seconds,
            runs=23,
            time_spread_s={"margin_95": 0.25},
            energy_j=5 * seconds,
            idle_power_w=2,
            net={"energy_j": 3 * seconds},
            scope=f"{rail} {WHOLE}",
            sound=True,
            partial=False,
        )
    return tmp_path / "all"


def test_back_ends_are_compared_and_not_taken_for_seeds(poise, browse, boards):
    poise.run("report", "all", "--out", "r.html")
    report = browse()
    assert report.headlines() == [
        "all/b took 0.5 ± 0.25 s, and all/a took 8.0 times as long.",
        "all/b used 2.5 J, and all/a used 8.0 times as much.",
    ]
    assert report.warnings() == []
    assert [row["seeds"] for row in report.table("results")] == ["1", "1"]
    assert [row["back end"] for row in report.table("comparison")] == ["scalar", "simd"]
    for table in ("comparison", "results", "time"):
        assert [row["time (s)"] for row in report.table(table)] == ["4", "0.5"]
    assert {"± 95% (s)": "0.25", "repeats": "23"}.items() <= report.table("time")[0].items()
    assert {"net of idle (J)": "12", "idle (W)": "2"}.items() <= report.table("energy")[0].items()
    assert [name for name, _ in report.lines("temperature")] == [
        "all/a (cpu-thermal)",
        "all/b (cpu-thermal)",
    ]

    poise.run("report", "all/b", "--out", "one.html")
    page = browse("one.html").page
    assert "time, mean of 23 repeats0.5 ± 0.25 s" in page.locator("body > dl").text_content()
    assert "All 23 repeats" in page.locator("#chart-load").text_content()


def test_a_headline_claims_no_more_than_was_measured(poise, browse, boards):
    edit_summary(boards / "a", seconds=0.6, scope="package-0 (not the whole machine)")
    poise.run("report", "all", "--out", "r.html")
    (headline,) = browse().headlines()
    assert headline.endswith("1.20 times as long, which is within the uncertainty.")

    poise.run("train", "rig", *QUICK, "--set", "train.max_steps=100", "--out", "short")
    edit_summary(boards.parent / "short", seconds=0.1)
    poise.run("report", "all/b", "short", "--out", "r.html")
    assert "That is for 100 steps (unsolved) against " in browse().headlines()[0]


def test_a_seed_never_counts_twice(poise, browse, tmp_path):
    for seed in range(2):
        poise.run("train", "rig", *QUICK, "--seed", seed, "--out", f"all/run{seed}")
    shutil.copytree(tmp_path / "all/run0", tmp_path / "all/same")
    poise.run("report", "all", "--out", "r.html")
    assert [(row["runs of"], row["seeds"]) for row in browse().table("results")] == [
        ("all/run0 and 1 more", "2"),
        ("all/same", "1"),
    ]


def test_a_phone_shows_every_figure_without_scrolling_sideways(poise, browse, boards):
    poise.run("report", "all", "--out", "r.html")
    edges = (
        browse(width=390)
        .page.locator("td")
        .evaluate_all("cells => cells.map(cell => cell.getBoundingClientRect().right)")
    )
    assert 300 < max(edges) <= 390


def test_a_measured_command_stands_beside_the_runs(poise, browse, boards):
    poise.run("measure", "--steps", 7, "--out", "all/a-peer.json", "--", "true")
    (boards / "notes.json").write_text('{"energy_j": "unrelated"}')
    result = poise.json("report", "all", "--out", "r.html")
    assert (result["reported"], result["left_out"]) == (["all/a", "all/b", "all/a-peer.json"], [])
    assert browse().table("comparison")[2]["steps"] == "7"
    poise.run("report", "all/a-peer.json", "--out", "r.html")
    assert browse().table("time")[0]["run"] == "all/a-peer.json"
    (boards / "a-peer.json").write_text((boards / "a-peer.json").read_text()[:-9])
    assert poise.json("report", "all", "--out", "r.html")["left_out"] == ["all/a-peer.json"]
    assert "measure --out" in poise.refusal("report", "all/notes.json", "--out", "r.html")


def test_an_attached_meter_leaves_the_processors_temperature(poise, browse, jetson, tmp_path):
    cost = poise.json("train", "rig", *QUICK, "--interval", 0.001, "--out", "run")["cost"]
    times = cost["started_unix_s"] + np.linspace(-1, 2, 60) * cost["seconds"]
    rows = "".join(f"{time:.6f},3,80\n" for time in times)
    (tmp_path / "usb.csv").write_text("timestamp,Power (W),Temp (C)\n" + rows)
    poise.run("measure", "--log", "usb.csv", "--run", "run")
    poise.run("report", "run", "--out", "r.html")
    report = browse()
    drawn = [(name, points[0, 1]) for name, points in report.lines("temperature")]
    assert drawn == [("cpu-thermal", 45), ("meter", 80)]
    assert report.lines("power")[0][0] == "meter"
    assert report.table("mean-metrics")[0]["CPU temperature (°C)"] == "45"


def test_names_and_file_text_stay_text(poise, browse, tmp_path):
    poise.run("train", "rig", *QUICK, "--out", HOSTILE)
    note = "</script><script>alert(2)</script>"
    edit_summary(tmp_path / HOSTILE, notes=[note])
    poise.run("report", HOSTILE, "--out", "r.html", "--tables", "t")
    report = browse()
    assert report.page.locator("h1").text_content() == HOSTILE
    assert report.table("time")[0]["run"] == HOSTILE
    assert note in report.page.locator(".note").text_content()
    assert rows_of(tmp_path / "t/table-time.csv")[0]["run"] == "'" + HOSTILE
    assert r"| =\<img src=x" in (tmp_path / "t/table-time.md").read_text()


def test_a_million_episodes_keep_their_peaks_in_a_small_file(poise, browse, tmp_path):
    poise.run("train", "rig", *QUICK, "--out", "run")
    peaks = {7: -9000, 333_333: 9000, 500_001: 5000, 999_998: -5000}
    with (tmp_path / "run/episodes.csv").open("w") as file:
        file.write("episode,step,length,return,epsilon,loss\n")
        file.writelines(
            f"{n},{9 * n},9,{peaks.get(n, n * 7919 % 1000)},0.1,0.5\n" for n in range(1, 10**6 + 1)
        )
    poise.run("report", "run", "--out", "r.html")
    assert (tmp_path / "r.html").stat().st_size < 2e6
    drawn = dict(browse().lines("return")[0][1])
    assert peaks.items() <= drawn.items()
    assert (min(drawn), max(drawn)) == (1, 10**6)


def test_a_power_report_matches_the_simulation(poise, browse, tmp_path):
    files = ["--report", "r.html", "--tables", "t", "--timeline", "decisions.csv"]
    result = poise.json("power", "simulate", TRACE, "--device", "nas", *files)
    policies, report = result["policies"], browse()
    assert {name: list(point[0]) for name, point in report.lines("energy-delay")} == {
        name: [policy["mean_delay_s"], policy["energy_j"]] for name, policy in policies.items()
    }
    assert [float(row["energy (J)"]) for row in rows_of(tmp_path / "t/table-policies.csv")] == [
        policy["energy_j"] for policy in policies.values()
    ]

    periods = report.lines("idle")[0][1]
    octaves = result["idle_histogram"]
    np.testing.assert_allclose(
        periods[periods[:, 1] > 0],
        [
            [octave["from_s"], 100 * octave["periods"] / result["idle_periods"]]
            for octave in octaves
        ],
    )
    marks = report.page.evaluate("report.sections[0].items.find(item => item.id == 'idle').marks")
    assert [mark["x"] for mark in marks] == list(result["break_even_s"].values())

    states = dict(report.lines("states"))
    np.testing.assert_allclose(sum(points[:, 0] for points in states.values()), 100)
    np.testing.assert_allclose(
        states["standby"][:, 0],
        [100 * policy["state_s"]["standby"] / policy["span_s"] for policy in policies.values()],
    )

    decisions = [row for row in rows_of(tmp_path / "decisions.csv") if row["policy"] == "sarsa"]
    winners = [row["winner"] for row in report.table("winners")]
    for (_, ticks), reward in zip(report.lines("winners"), ["1", "-1"], strict=True):
        chosen = [row for row in decisions if row["reward"] == reward]
        np.testing.assert_allclose(ticks[:, 0] * 3600, [float(row["time_s"]) for row in chosen])
        assert [winners[round(y)] for y in ticks[:, 1]] == [row["winner"] for row in chosen]


def test_long_traces_on_several_devices_keep_every_reward(poise, browse, tmp_path):
    times = np.random.default_rng(1).lognormal(1, 2, 20_000).cumsum()
    np.savetxt(tmp_path / "trace.csv", times, fmt="%.3f", header="time_s", comments="")
    files = ["--report", "r.html", "--tables", "t", "--timeline", "decisions.csv"]
    poise.run("power", "simulate", "trace.csv", "--device", "fujitsu,wlan", *files)
    counts = Counter(
        (row["device"], row["winner"], row["reward"]) for row in rows_of(tmp_path / "decisions.csv")
    )
    for number, device in enumerate(["fujitsu", "wlan"], 1):
        for row in rows_of(tmp_path / f"t/table-winners-{number}.csv"):
            assert int(row["rewards"]) == counts[device, row["winner"], "1"]
            assert int(row["punishments"]) == counts[device, row["winner"], "-1"]
    assert len(browse(width=390).lines("winners-2")[0][1]) <= 4096


@pytest.mark.parametrize(
    ("file", "text", "left_out"),
    [
        ("summary.json", "{", True),
        ("summary.json", '{"format": 99}', True),
        ("config.toml", "env = ", True),
        (
            "episodes.csv",
            "episode,step,length,return,epsilon,loss\n1,9,9,8,1,0\n2,9,9,x,1,0\n",
            True,
        ),
        ("episodes.csv", "episode,step,length,return,epsilon,loss\n1,9,9,8,1,0\n2,18,9,", False),
        ("validations.csv", "a,b\n1,2\n", False),
        ("telemetry.csv", "a,b\n1,2\n", False),
        ("cost.json", "[", False),
    ],
)
def test_a_damaged_run_is_named_and_the_others_are_reported(poise, tmp_path, file, text, left_out):
    poise.run("train", "rig", *QUICK, "--out", "good")
    shutil.copytree(tmp_path / "good", tmp_path / "bad")
    (tmp_path / "bad" / file).write_text(text)
    result = poise.run("report", "bad", "good", "--out", "r.html", "--json")
    assert f"bad/{file}" in result.stderr
    assert f"bad/{file}" in (tmp_path / "r.html").read_text()
    assert json.loads(result.stdout)["reported"] == (["good"] if left_out else ["bad", "good"])
    if left_out:
        assert f"bad/{file}" in poise.refusal("report", "bad", "--out", "alone.html")
        assert not (tmp_path / "alone.html").exists()


def test_a_killed_run_with_a_damaged_policy_is_still_drawn(poise, browse, tmp_path):
    poise.run("train", "rig", *QUICK, "--out", "run")
    (tmp_path / "run/summary.json").unlink()
    (tmp_path / "run/policy.safetensors").write_text("damaged")
    poise.run("report", "run", "--out", "r.html")
    report = browse()
    assert len(report.lines("return")[0][1]) == len(rows_of(tmp_path / "run/episodes.csv"))
    no_replay, no_summary = report.warnings()
    assert "no replay" in no_replay and "no summary.json" in no_summary


def test_a_report_never_replaces_a_runs_data(poise, tmp_path):
    poise.run("train", "rig", *QUICK, "--out", "run")
    before = (tmp_path / "run/episodes.csv").read_bytes()
    assert ".html" in poise.refusal("report", "run", "--out", "run/episodes.csv")
    assert (tmp_path / "run/episodes.csv").read_bytes() == before


def test_telemetry_that_a_spreadsheet_saved_is_drawn_the_same(poise, browse, jetson, tmp_path):
    poise.run("train", "rig", *QUICK, "--out", "run")
    path = tmp_path / "run/telemetry.csv"
    expected = points_in(path, "time_s", "power_w")
    header, *rows = path.read_text().replace(",", ";").splitlines()
    path.write_text("\r\n".join([header.upper() + ";Remarks", *(row + ";ok" for row in rows), ""]))
    poise.run("report", "run", "--out", "r.html")
    np.testing.assert_array_equal(browse().lines("power")[0][1], expected)

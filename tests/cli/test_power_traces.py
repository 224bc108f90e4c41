"""Every spelling of a trace must give the plain file's result, or a message naming the cause."""

import struct
import subprocess

import pytest

DEVICE = """active_w = 2
[[states]]
name = "idle"
power_w = 1
[[states]]
name = "off"
power_w = 0
wake_j = 3
"""
# Busy for 1, 0.5 and 0.25 s, with gaps of 1 and 97.5 s.
PLAIN = "time_s,duration_s\n0,1\n2,0.5\n100,0.25\n"
WITH_DURATIONS = 2 * 1.75 + 1 + 3 + 3
INSTANTS = 2 + 3 + 3


@pytest.fixture
def arguments(tmp_path):
    """Saves a trace and gives the command that simulates it."""

    def save(contents, *more):
        (tmp_path / "device.toml").write_text(DEVICE)
        data = contents if isinstance(contents, bytes) else contents.encode()
        (tmp_path / "trace").write_bytes(data)
        return ["power", "simulate", "trace", "--device", "device.toml", *more]

    return save


@pytest.fixture
def energy(poise, arguments):
    return lambda *given: poise.json(*arguments(*given))["policies"]["timeout"]["energy_j"]


def blkparse(*events):
    lines = [
        f"  {disk}    1  {at:7} {time:15.9f}  697  {action}  WS {sector} + 8 [jbd2/sda1-8]\n"
        for at, (disk, time, action, sector) in enumerate(events)
    ]
    return "".join(lines) + "CPU1 (8,0):\n Reads Queued:  0,  0KiB\t Writes Queued:  3,  12KiB\n"


def pcap(times, order="<", magic=0xA1B2C3D4, per_second=10**6):
    packets = [
        struct.pack(order + "IIII", 1_700_000_000 + int(t), round(t % 1 * per_second), 0, 60)
        for t in times
    ]
    return struct.pack(order + "IHHiIII", magic, 2, 4, 0, 0, 65535, 1) + b"".join(packets)


def pcapng(times):
    def block(kind, body):
        return struct.pack("<II", kind, len(body) + 12) + body + struct.pack("<I", len(body) + 12)

    head = block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1))
    head += block(1, struct.pack("<HHI", 1, 0, 0))
    stamps = [divmod(round((1_700_000_000 + t) * 1e6), 2**32) for t in times]
    return head + b"".join(block(6, struct.pack("<IIIII", 0, *stamp, 0, 60)) for stamp in stamps)


TIMED = {
    "plain": PLAIN,
    "spreadsheet": "\ufeffLog\r\n\r\nTime (s);Duration (s)\r\n0;1\r\n;\r\n2;0,5\r\n100;0,25\r\n",
    "other units": "op\tduration_us\tarrival_ms\nR\t1e6\t7\nW\t5e5\t2007\nR\t250000\t100007\n",
    "out of order": "time_s,duration_s\n2,0.5\n100,0.25\n0,1\n",
    "overlapping": "time_s,duration_s\n0,0.75\n0.25,0.25\n0.5,0.5\n2,0.5\n100,0.25\n",
    "ends": "start_s,end_s\n0,1\n2,2.5\n100,100.25\n",
    "stamps": "timestamp,latency_ms\n2024-02-29T23:59:59Z,1000\n2024-03-01T00:00:01Z,500\n"
    "2024-03-01T01:01:39+01:00,250\n",
    "date and time": "Date,Time,Duration (s)\n2024-01-01,23:59:00,1\n2024-01-01,23:59:02,0.5\n"
    "2024-01-02,00:00:40,0.25\n",
    "msr": "128166481000000000,hm,1,Write,0,512,10000000\n128166481020000000,hm,1,Read,0,512,"
    "5000000\n128166482000000000,hm,1,Read,0,512,2500000\n",
    "blkparse": blkparse(
        *[("8,0", 0, "Q", 8), ("8,0", 0, "D", 8), ("8,0", 0.5, "D", 99), ("8,0", 0.6, "C", 99)],
        *[("8,0", 1, "C", 8), ("8,0", 2, "D", 8), ("8,0", 2.5, "C", 8)],
        *[("8,0", 100, "D", 16), ("8,0", 100.25, "C", 16)],
    ),
    "levels": "time_s,busy\n0,1\n1,0\n2,1\n2.5,0\n100,1\n100.25,0\n",
    "idle levels": "time_s,idle\n0,0\n0.5,0\n1,1\n2,0\n2.5,1\n100,false\n100.25,true\n",
    "words": "time_s,state\n0,Busy\n1,Idle\n2,Busy\n2.5,Idle\n100,Busy\n100.25,Idle\n",
    "typeperf": '\r\n"(PDH-CSV 4.0)","\\\\PC\\PhysicalDisk(0 C:)\\% Idle Time"\r\n'
    + "".join(
        f'"01/02/2024 10:{at // 60:02}:{at % 60:02}.000","{value}"\r\n'
        for at in range(103)
        for value in [{0: " ", 1: 0, 3: 50, 7: 100.04, 8: 99.97, 101: 75}.get(at, 100)]
    )
    + "Exiting, please wait...\r\nThe command completed successfully.\r\n",
}
UNTIMED = {
    "one column": "time_s\n0\n2\n100\n",
    "unix time": "1700000000000\n1700000002000\n1700000100000\n",
    "fio 3": "fio version 3 iolog\n1 /a b add\n2 /a b open\n5 /a b read 0 9\n"
    "2000005 /a b write 0 9\n100000005 /a b sync 0 0\n200000000 /a b close\n",
    "fio 2": "fio version 2 iolog\n/a add\n/a open\n/a read 0 9\n/a wait 2000000 0\n/a read 0 9\n"
    "/a wait 98000000 0\n/a trim 0 9\n/a close\n",
    "pcap": pcap([0.25, 2.25, 100.25]),
    "pcap, nanoseconds": pcap([0.5, 2.5, 100.5], ">", 0xA1B23C4D, 10**9),
    "pcapng": pcapng([0.5, 100.5, 2.5]),
}


@pytest.mark.parametrize("name", TIMED)
def test_formats_with_durations(energy, name):
    assert energy(TIMED[name]) == pytest.approx(WITH_DURATIONS)


@pytest.mark.parametrize("name", UNTIMED)
def test_formats_without_durations(energy, name):
    assert energy(UNTIMED[name]) == pytest.approx(INSTANTS)


TWO_DISKS = blkparse(*[("8,0", t, "Q", 8) for t in (0, 2, 100)], ("8,16", 150, "Q", 8))


def percentages(title, idle=False):
    """PLAIN, sampled each second."""
    busy = [{1: 100, 3: 50, 101: 25}.get(at, 0) for at in range(103)]
    rows = [f"{at},{100 - part if idle else part}\n" for at, part in enumerate(busy)]
    return f"time_s,{title}\n" + "".join(rows)


@pytest.mark.parametrize(
    "title", ["%util", "% util", "%busy", "%idle", "Util_pct", "% Busy Time", "Idle Time (%)"]
)
def test_a_percentage_is_known_however_it_is_titled(energy, title):
    assert energy(percentages(title, "idle" in title.lower())) == pytest.approx(WITH_DURATIONS)


def test_a_percentage_that_may_be_of_something_else_must_be_named(poise, arguments, energy):
    trace = percentages("sda %idle", idle=True)
    assert "'sda %idle' may be a sampled signal" in poise.refusal(*arguments(trace))
    assert energy(trace, "--signal-column", 2) == pytest.approx(WITH_DURATIONS)


def test_brief_requests_are_noise_only_in_windows_idle_time(poise, arguments):
    def requests(title, rest, brief, *more):
        trace = f"time_s,{title}\n0,{rest}\n10,50\n20,{rest}\n30,{brief}\n40,{rest}\n"
        return poise.json(*arguments(trace, *more))["requests"]

    assert requests("util_pct", 0, 0.04) == requests("%idle", 100, 99.96) == 2
    assert requests("util_pct", 0, 0.04, "--busy-above", 0.1) == 1
    assert requests("% Idle Time", 100, 99.96) == 1
    assert requests("% Idle Time", 100, 99.96, "--busy-above", 0) == 2


SADF = "h;-1;2026-01-01 00:00:00 UTC;LINUX-RESTART\t(4 CPU)\n"
SADF += "# hostname;interval;timestamp;DEV;tps;rkB/s;await;%util\n" + "".join(
    f"h;1;2026-01-01 00:{at // 60:02}:{at % 60:02} UTC;{disk};1.00;0.00;0.00;{part:.2f}\n"
    for at in range(103)
    for disk, part in [("sda", {1: 100, 3: 50, 101: 25}.get(at, 0)), ("sdb", 90)]
)


@pytest.mark.parametrize(
    "trace",
    [SADF, "time_s,Device,duration_s\n0,sda,1\n1,sdb,50\n2,sda,0.5\n100,sda,0.25\n"],
    ids=["sadf", "requests"],
)
def test_a_table_of_several_disks_needs_one_chosen(poise, arguments, energy, trace):
    assert energy(trace, "--disk", "sda") == pytest.approx(WITH_DURATIONS)
    assert "has disks sda and sdb; choose one with --disk" in poise.refusal(*arguments(trace))
    assert "no requests for disk sdc" in poise.refusal(*arguments(trace, "--disk", "sdc"))


def test_a_disks_partitions_can_be_merged_and_a_blank_cell_is_no_disk(energy):
    assert energy("time_s,dev\n0,sda1\n2,sda2\n100,sda1\n", "--disk=all") == INSTANTS
    assert energy("time_s,dev\n0,sda\n2,\n100,sda\n") == INSTANTS


def test_rows_may_be_requests_beside_a_percentage(energy):
    assert energy("time_s,CPU util (%)\n0,5\n2,0\n100,7\n", "--signal-column=none") == INSTANTS


def test_a_header_may_be_one_of_octaves_comments(energy):
    assert energy(f"% {PLAIN}") == WITH_DURATIONS


def test_a_column_named_disk_may_hold_something_else(energy):
    assert energy("time_s,Disk (MB)\n0,1\n2,7\n100,3\n") == INSTANTS
    assert energy(TIMED["words"].replace("state", "disk")) == WITH_DURATIONS


@pytest.mark.parametrize("name", ["one column", "fio 3", "pcap"])
def test_a_disk_cannot_be_chosen_where_none_is_named(poise, arguments, name):
    assert "--disk cannot apply" in poise.refusal(*arguments(UNTIMED[name], "--disk", "sda"))


def test_options_say_what_the_file_does_not(energy):
    assert energy("time\n0\n2000\n100000\n", "--time-unit", "ms") == INSTANTS
    columns = ["--time-unit", "s", "--time-column", 2, "--duration-column", 1]
    assert energy("1,0\n0.5,2\n0.25,100\n", *columns) == WITH_DURATIONS
    assert energy(TWO_DISKS, "--disk", "8,0") == INSTANTS


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("", "has no requests"),
        ("time_s\n", "has no requests"),
        ("time\n1\n2\n", "the unit of 'time' is not stated"),
        ("time_s,duration\n1,5\n", "the unit of 'duration' is not stated"),
        ("1700000000,1\n1700000002,1\n", "has no header"),
        ("size,offset\n1,2\n", "no column of times"),
        ("time\n01/02/2024 10:00\n", "--date-order"),
        ("time_s\n1\n2\nsoon\n", "line 4: 'soon'"),
        ("time_s,duration_s\n1,1\n,1\n", "line 3: there is no time"),
        ("time_s,duration_s\n1,-1\n", "line 2: the request ends before it starts"),
        ("time_s\n0\n1e9\n", "line 3: this makes the trace longer than the limit"),
        ("time_s,busy\n0,0\n1,55\n", "line 3: 55 in 'busy' is not from 0 to 1"),
        ("time_s,busy,idle\n0,0,1\n", "--signal-column"),
        ("fio version 2 iolog\n/a read 0 9\n", "has no times"),
        ("fio version 3 iolog\n1 /a eat 0 9\n", "line 2: unknown action 'eat'"),
        (TWO_DISKS, "line 4: the trace has disks 8,0 and 8,16"),
        (pcap([1, 2])[:-3], "packet 2: truncated"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_faults_are_named(poise, arguments, contents, cause):
    assert cause in poise.refusal(*arguments(contents))


def test_disorder_is_mended_across_batches_and_refused_past_the_window(poise, arguments):
    times = [at ^ (1023 if at % 5000 > 4000 else 1) for at in range(150_000)]
    times = sorted(range(150_000), key=times.__getitem__)
    text = "time_s\n" + "\n".join(map(str, times))
    result = poise.json(*arguments(text, "--policy", "greedy"))
    assert result["idle_periods"] == result["policies"]["greedy"]["wakeups"] == 149_999
    assert "line 150002" in poise.refusal(*arguments(text + "\n5.5\n", "--policy", "greedy"))


@pytest.mark.parametrize(("name", "format"), [("one column", "csv"), ("pcap", "pcap")])
def test_a_pipe_gives_the_same_result(poise, arguments, tmp_path, name, format):
    command = arguments(UNTIMED[name])
    piped = [*command[:2], "-", *command[3:], "--format", format]
    with subprocess.Popen(["cat", tmp_path / "trace"], stdout=subprocess.PIPE) as cat:
        assert poise.json(*piped, stdin=cat.stdout)["policies"] == poise.json(*command)["policies"]

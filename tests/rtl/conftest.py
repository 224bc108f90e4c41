"""Ends `make rtl` with the figures that docs/hardware.md quotes."""

from collections import Counter, defaultdict
from statistics import geometric_mean


def pytest_terminal_summary(terminalreporter):
    recorded = defaultdict(list)
    for report in terminalreporter.getreports("passed"):
        for name, value in report.user_properties:
            recorded[name].append(value)

    periods, decisions = Counter(), Counter()
    for run in recorded["matched"]:
        for language in ("VHDL", "Verilog") if run["vhdl"] else ("Verilog",):
            periods[run["policy"], language] += run["periods"]
            decisions[run["policy"], language] += run["decisions"]
    lines = sorted(recorded["fit"])
    for key in sorted(periods):
        lines.append(f"{', '.join(key)}: {periods[key]} periods, {decisions[key]} decisions match")
    for name, label in (("energy", "idle energy"), ("budgeted energy", "energy within budgets")):
        if ratios := recorded[name]:
            mean, worst = geometric_mean(ratios), max(ratios)
            lines.append(
                f"{label} over learn's, {len(ratios)} pairs: {mean:.3f}, worst {worst:.3f}"
            )
    for line in lines:
        terminalreporter.write_line(line)

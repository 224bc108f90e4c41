import pytest
import tomllib

RIG = "--rig=rig.toml"
SHOWN = ["total_mass_kg", "pole_moment_kg_m", "pole_inertia_kg_m2", "force_n", "delay_s"]
SHOWN += ["cart_friction_n", "cart_damping_n_s_m"]


def log_a_drive(poise, seconds=20):
    poise.run("drive", "--lqr", "--shake", RIG, f"--seconds={seconds}", "--log=log.csv")
    return poise.folder / "log.csv"


def assert_recovers(report, truth):
    for name in SHOWN:
        assert report["estimates"][name]["value"] == pytest.approx(truth[name], rel=0.1), name


@pytest.mark.parametrize("delay_s", [0.007, 0.02, 0.033])
def test_the_fit_recovers_the_rig_and_predicts_another_log(poise, virtual, delay_s):
    rig = virtual(delay_s=delay_s)
    poise.run("drive", "--lqr", "--shake", RIG, "--seconds=10", "--log=other.csv")
    report = poise.json("rig", "identify", log_a_drive(poise), RIG, "--check=other.csv")
    assert_recovers(report, rig.finish().truth)
    assert not report["estimates"]["pivot_damping_n_m_s"]["well_determined"]
    before, after = report["prediction"]["before"], report["prediction"]["after"]
    assert after["angle_rad"] < min(0.008, before["angle_rad"] / 5)
    assert after["position_m"] < min(0.002, before["position_m"] / 5)


def test_knocks_in_a_log_spoil_neither_the_fit_nor_the_noise(poise, virtual):
    rig = virtual()
    log = log_a_drive(poise)
    rows = [line.split(",") for line in log.read_text().splitlines()]
    for row in rows[50::200]:
        row[1] = str(float(row[1]) + 0.2)
    log.write_text("\n".join(map(",".join, rows)))
    report = poise.json("rig", "identify", log, RIG)
    assert_recovers(report, rig.finish().truth)
    assert 0.0005 < report["angle_noise_rad"] < 0.0012


def test_a_log_may_have_its_units_in_a_row_of_their_own(poise, virtual):
    virtual()
    log = log_a_drive(poise)
    clean = poise.json("rig", "identify", log, RIG)
    rows = log.read_text().partition("\n")[2]
    log.write_text(f"time,angle,position,command\ns,rad,m,-\n{rows}")
    assert poise.json("rig", "identify", log, RIG) == clean
    log.write_text(f"time,angle,position,command\ns,deg,m,-\n{rows}")
    assert "is in deg" in poise.refusal("rig", "identify", log, RIG)


def test_a_weighed_mass_gives_the_force(poise, virtual):
    rig = virtual(force_n=3)
    report = poise.json("rig", "identify", log_a_drive(poise), RIG, "--total-mass=0.457")
    assert_recovers(report, rig.finish().truth)


def test_a_wrong_zero_is_found(poise, virtual):
    virtual()
    path = poise.folder / "rig.calibration.toml"
    angle = tomllib.loads(path.read_text())["angle"]
    path.write_text(path.read_text().replace(str(angle["zero"]), str(angle["zero"] + 8)))
    advice = poise.run("rig", "identify", log_a_drive(poise), RIG).stderr
    zero = float(advice.partition("set angle.zero = ")[2].split()[0])
    assert zero == pytest.approx(angle["zero"], abs=0.5)


def test_the_written_model_is_the_fit_and_keeps_the_users_settings(poise, virtual):
    virtual()
    (poise.folder / "model.toml").write_text("seed = 4\n[rig]\ntrack_length_m = 0.49")
    first = poise.json("rig", "identify", log_a_drive(poise), RIG, "--out=fitted.toml")
    assert "exists" in poise.refusal("rig", "identify", "log.csv", RIG, "--out=model.toml")
    fitted = tomllib.loads((poise.folder / "fitted.toml").read_text())
    assert (fitted["seed"], fitted["rig"]["track_length_m"]) == (4, 0.49)
    (poise.folder / "fitted.toml").replace(poise.folder / "model.toml")
    again = poise.json("rig", "identify", "log.csv", RIG)
    for name in SHOWN:
        value = first["estimates"][name]["value"]
        assert again["estimates"][name]["before"] == pytest.approx(value, rel=0.002)
    assert poise.json("drive", "--lqr", RIG, "--seconds=5")["outcome"] == "held"


def test_a_log_may_pass_through_a_spreadsheet_but_must_be_fit(poise, virtual):
    virtual()
    log = log_a_drive(poise, 10)
    header, *rows = log.read_text().splitlines()
    clean = poise.json("rig", "identify", log, RIG)
    saved = "\r\n".join(["\ufeffMy rig", header.upper(), *rows, ""])
    log.write_text(saved.replace(",", ";").replace(".", ","))
    assert poise.json("rig", "identify", log, RIG) == clean

    still = [f"{i * 0.02:.2f},0,0,0" for i in range(1000)]
    reversed_motor = [",-".join(row.rsplit(",", 1)).replace("--", "") for row in rows]
    for lines, cause in [
        ([header, *rows[:100]], "too short"),
        ([header, *rows[::2]], "not 0.02 s apart"),
        ([header, *reversed_motor], "not as a pole on a cart"),
        ([header, *still], "moved too little"),
        ([header.replace("command", "u"), *rows], "no column command"),
        ([header.replace("time_s", "time_ms"), *rows], "is in ms"),
        ([header, *rows, "10,90,0,0"], "line 502: angle_rad is 90"),
    ]:
        log.write_text("\n".join(lines))
        assert cause in poise.refusal("rig", "identify", log, RIG)

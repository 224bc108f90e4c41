def test_bad_usage_is_one_line_and_status_2(poise):
    assert "--help" in poise.refusal("no-such-command")


def test_version(poise):
    assert poise.run("--version").stdout.startswith("poise 0.")

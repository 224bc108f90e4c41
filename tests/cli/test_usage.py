import subprocess


def test_bad_usage_is_one_line_and_status_2(poise):
    assert "--help" in poise.refusal("no-such-command")


def test_version(poise):
    assert poise.run("--version").stdout.startswith("poise 0.")


def test_the_manual_and_completions_follow_the_options(poise):
    assert "\\-\\-max\\-latency" in poise.run("generate", "man").stdout
    script = poise.run("generate", "bash").stdout
    script += "COMP_WORDS=(poise power simulate x --max); COMP_CWORD=4; "
    script += '_poise poise --max; echo "${COMPREPLY[@]}"'
    assert subprocess.check_output(["bash", "-c", script], text=True) == "--max-latency\n"

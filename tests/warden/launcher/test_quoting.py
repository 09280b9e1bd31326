"""Whatever a folder is called, the launcher and the units hand its name on as it is."""

import os
import plistlib
import re
import shlex
import subprocess
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from rollback import durable
from tests.support import cli
from warden.launcher.script import launcher_script
from warden.service import manager_named, units
from warden.state.installation import Runtime

SPECIAL = st.sampled_from(
    [*"""'"\\$`%;&|<>(){}*?#~! =:@""", "$(x)", "${x}", "%h", "@COMMAND@", "@ENVIRONMENT@"]
)


def names(*more):
    letters = st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="/")
    return st.lists(st.one_of(SPECIAL, letters, *more), max_size=12).map(lambda parts: f"/x{''.join(parts)}")


def test_the_launcher_passes_any_path_on_and_names_it_in_a_refusal(tmp_path):
    installed = cli.wire().installation
    python = tmp_path / "python"
    python.write_text("#!/bin/sh\nprintf '%s\\0' \"$@\"\n")
    python.chmod(0o755)

    @settings(max_examples=60)
    @given(names(st.sampled_from("\n\t\r")))
    def check(name):
        paths = installed.paths._replace(home=Path(name), state_home=Path(f"{tmp_path}{name}"))
        durable.write(paths.client, b"pass")
        runtime = Runtime(str(python), [name])
        script = launcher_script(installed._replace(environment=paths.environment(), runtime=runtime))
        done = subprocess.run(["/bin/sh", "-c", script, "-", "claude", "before-tool"], capture_output=True)
        folders = [paths.run_dir, name, paths.config_home, paths.state_home, paths.system_root, name]
        expected = ["-I", "-S", paths.client, "claude", "before-tool", "", *folders]
        assert done.stdout.split(b"\0")[:-1] == list(map(os.fsencode, expected))
        assert done.returncode == 2
        assert shlex.split(os.fsdecode(done.stderr).partition("unguarded: ")[2]) == [
            "touch",
            str(paths.fail_open_marker),
        ]

    check()


def test_a_client_that_its_alarm_ends_is_reported_as_a_time_out(tmp_path):
    installed, python = cli.wire().installation, tmp_path / "python"
    python.write_text("#!/bin/sh\nkill -ALRM $$\n")
    python.chmod(0o755)
    durable.write(installed.paths.client, b"pass")
    durable.write(installed.paths.launcher, b"")
    script = launcher_script(installed._replace(runtime=Runtime(str(python), [])))
    for moment, status in (("before-tool", 2), ("prompt", 0)):
        done = subprocess.run(["/bin/sh", "-c", script, "-", "claude", moment], capture_output=True)
        said = done.stderr if status else done.stdout
        assert done.returncode == status
        assert b"ran out of time" in said
        assert b"broken" not in said


def systemd_words(unit, key, expanded):
    """By systemd.syntax(7). `expanded` has the signs that stand for themselves only when doubled."""
    [line] = re.findall(rf"^{key}=(.*)$", unit, re.M)
    assert not set(re.sub(rf"([{expanded}])\1", "", line)) & set(expanded)
    return shlex.split(re.sub(rf"([{expanded}])\1", r"\1", line))


@given(name=names())
def test_a_systemd_unit_holds_any_path(paths, name):
    paths = paths._replace(home=Path(name))
    unit = manager_named("systemd", paths).render([name, "run"]).decode()
    assert systemd_words(unit, "ExecStart", "%$")[-2:] == [name, "run"]
    variables = dict(word.split("=", 1) for word in systemd_words(unit, "Environment", "%"))
    assert variables == units.environment(paths)


@given(name=names())
def test_a_plist_holds_any_path(paths, name):
    paths = paths._replace(home=Path(name))
    job = plistlib.loads(manager_named("launchd", paths).render([name, "run"]))
    assert (job["ProgramArguments"], job["EnvironmentVariables"]) == ([name, "run"], units.environment(paths))

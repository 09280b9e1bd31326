import json
import tarfile
from pathlib import Path

import pytest

from tests.support.cli import write_config
from warden.base.text import parse_duration
from warden.config.policy import Policy, load_policy
from warden.state.situation import CurrentSituation

VALID = '[gates]\non_failure = "allow"\n\n[orders."é"]\nfile = "~/é.json"\npath = "a.b"\nequals = false\n'


@pytest.mark.parametrize(
    "saved", [VALID, "\ufeff" + VALID, VALID.replace("\n", "\r\n"), VALID.replace(" = ", "\t=\t").rstrip()]
)
def test_every_way_of_saving_gives_the_same_policy(paths, saved):
    write_config(saved)
    policy, problem = load_policy(paths, store=False)
    assert (problem, policy.on_failure) == ("", "allow")
    assert {key: policy.orders["é"][key] for key in ("path", "equals")} == {
        "path": ["a", "b"],
        "equals": False,
    }


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[alert]\nurls = []", "alert is not a known key. Did you mean alerts?"),
        ("[workstreams.books]\npath = []", "workstreams.books.path is not a known key. Did you mean paths?"),
        ("[alerts]\nzzz = 1", "use one of: urls"),
        ('[gates]\non_failure = "SECRET"', "gates.on_failure: it should be 'deny' or 'allow'"),
        ('[alerts]\nurls = "mailto://me:SECRET@host"', "alerts.urls: it should be a valid list"),
        ('[alerts]\nurls = ["SECRET"]', "alerts.urls[0]: write an apprise URL"),
        ('[alerts]\ndigest_every = "often"', "alerts.digest_every: write a duration"),
        ('coordination_dir = "here"', "coordination_dir: write a full path"),
        ('[orders.x]\nfile = "~/a.json"', "orders.x: give either file, path"),
        ('[[orders]]\ncommand = "true"', "Write it as [orders.NAME]"),
        ("[gates\n", "line 1, column 7"),
        ("a = 'é'".encode("latin-1"), "not UTF-8"),
        pytest.param("a = " + "[" * 10**5, "not valid TOML", id="very deep"),
    ],
)
def test_an_error_names_the_file_the_key_and_the_fix(paths, text, said):
    write_config(text)
    problem = load_policy(paths, store=False).problem
    assert str(paths.config_file) in problem
    assert said in problem
    assert "SECRET" not in problem


def test_the_last_valid_policy_outlives_the_process_and_an_editors_empty_file(paths):
    write_config(VALID)
    current = CurrentSituation(paths)
    valid = current().policy
    paths.config_file.write_text("")
    assert current().policy == valid
    paths.config_file.write_text("oops")
    assert current().config_problem
    assert load_policy(paths, store=False).policy == valid
    paths.config_file.unlink()
    assert current().policy == Policy()


def test_the_policy_that_the_first_release_stored_holds_whole_while_the_config_is_broken(paths):
    with tarfile.open(Path(__file__).parents[2] / "e2e/stored/format-1.tar.gz") as home:
        (name,) = [name for name in home.getnames() if name.endswith("/policy.json")]
        stored = home.extractfile(name).read()
    paths.state_dir.mkdir(parents=True, exist_ok=True)
    paths.policy_file.write_bytes(stored)
    write_config("oops")
    policy, problem = load_policy(paths, store=False)
    assert "last valid version" in problem
    assert json.loads(stored)["valid"].items() <= policy._asdict().items()


def test_durations():
    assert [parse_duration(each) for each in ("90s", "1h30m", "1.5 hours", "2D")] == [90, 5400, 5400, 172800]
    for wrong in ("", "15", "0s", "-1m", "1w", "5ms"):
        with pytest.raises(ValueError, match="15m"):
            parse_duration(wrong)

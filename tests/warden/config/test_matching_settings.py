"""A setting means what the user plainly meant, or is reported as matching nothing."""

import pytest

from standing_orders import inspect
from tests.support import cli, guards
from tests.support.conversation import Conversation
from warden import orders
from warden.coordination.workstreams import bound_workstream, workstream_at
from warden.model.event import Event, Moment


@pytest.fixture(autouse=True)
def folders(home):
    cli.wire()
    for name in ("project/src", "clients/acme/books", "odd[1]", ".claude/agents"):
        (home / name).mkdir(parents=True)
    (home / ".claude/agents/reviewer.md").touch()


def findings():
    kinds = ("config", "tool-names", "guard.careful.tools")
    standing = [order for order in orders.standing(guards.situation()) if order.id.startswith(kinds)]
    return [finding for order in standing for finding in inspect(order).findings]


@pytest.mark.parametrize(
    ("path", "inside"),
    [
        ("~/project/**", "project"),
        ("~/project/*", "project/src"),
        ("~/project/**/*", "project/src"),
        ("~/proj*/", "project"),
        ("~/clients/*/books/**", "clients/acme/books"),
        ("~/odd[1]", "odd[1]"),
    ],
)
def test_a_pattern_in_paths_binds_and_confines(home, paths, path, inside):
    cli.write_config(f'[workstreams.w]\npaths = ["{path}"]\nconfine = true\n')
    policy = guards.situation().policy
    assert [workstream_at(str(home / each), policy, paths) for each in (inside, "clients")] == [
        "w",
        "default",
    ]
    talk = Conversation(cwd=str(home / inside))
    assert talk.denies(write="clients/x") and not talk.denies(write=f"{inside}/x")
    assert findings() == []


@pytest.mark.parametrize(
    ("pattern", "bound"),
    [("discord", True), ("Books", True), ("discord: books", True), ("slack:books", False)],
)
def test_a_channel_may_be_named_by_either_part(paths, pattern, bound):
    cli.write_config(f'[workstreams.w]\nchannels = ["{pattern}"]\n')
    event, situation = Event("hermes", Moment.PROMPT, "c", "1", channel="discord:books"), guards.situation()
    assert (bound_workstream(event, situation.policy, paths, situation.coordination_dir) == "w") == bound


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        ("write", {"write": "--force"}),
        ("Edit, Write", {"write": "--force"}),
        ("Edit|Write", {"write": "--force"}),
        ("mcp__my-db", {"mcp": "my_db/--force"}),
        ("mcp__db__.*", {"mcp": "db/--force"}),
    ],
)
def test_tools_are_named_alike_for_guards_and_limits(pattern, line):
    other, talk = {"mcp": "db2/--force"}, Conversation()
    cli.write_config(f'[workstreams.default]\ntools = ["{pattern}"]\n')
    assert talk.denies(**other) and not talk.denies(**line)
    guards.put_live(tools=[pattern])
    assert findings() == []
    cli.write_config("# no limits\n")
    assert talk.denies(**line) and not talk.denies(**other)


@pytest.mark.parametrize(
    ("config", "fix", "fails"),
    [
        ('[workstreams.w]\npaths = ["~/porject/**"]', "project?", True),
        ('[workstreams.w]\npaths = ["~/clients/Acme/boks"]', "Did you mean", True),
        ('[workstreams.w]\npaths = ["~/only/at/work"]', "Name a folder", False),
        ('[workstreams.w]\npaths = ["~/project/**/*.py"]', "Name a folder", False),
        ('[workstreams.w]\ntools = ["Read"]', "Add some", False),
        ('[workstreams]\na.paths = ["~/project"]\nb.paths = ["~/project/**"]', "Remove it from one", False),
        ("[agents.reveiwer]\ntools = []", "Did you mean reviewer?", False),
        ('[agents.reviewer]\ntools = ["Read, Wirte"]', "Did you mean write?", False),
        ('[agents.reviewer]\ntools = ["Bash(git *)"]', "one bare name", False),
        ('[effects.commands]\n"make *" = "read"', "one program", False),
        ('[orders.x]\ncommand = "true"\nwatch = ["~/*.conf"]', "Name each", False),
    ],
)
def test_a_setting_that_matches_nothing_is_reported_with_its_fix(config, fix, fails):
    cli.write_config(config)
    [finding] = findings()
    assert fix in finding.remedy and finding.warning != fails


def test_a_server_alone_in_the_ledger_is_reported(paths):
    cli.write_settings('[tools.notion]\ncalls = ["mcp__wiki"]\n', paths.ledger_file)
    assert [finding.remedy for finding in findings()] == ["Add __* to it."]


def test_a_guards_unknown_tool_is_reported_at_publish_and_afterwards():
    report = guards.publish(guards.write_guard(tools=["Bash", "Wirte"]))
    assert report.ok and "Did you mean write?" in " ".join(report.notes)
    assert [finding.remedy for finding in findings()] == ["Did you mean write?"]

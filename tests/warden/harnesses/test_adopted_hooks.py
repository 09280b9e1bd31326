"""An adopted entry that was edited or upgraded is followed. Only a loss is healed."""

import json

import pytest

from standing_orders import reconcile
from tests.support import cli
from tests.support.in_process import Installed
from tests.support.own_guards import plugin, script
from warden.alerts.store import Alerts
from warden.harnesses.hook_table import entries, runs_launcher
from warden.orders import adopted, present
from warden.setup.adopt import adopt_hooks, candidates


def group(command, matcher="Bash", **options):
    return {"matcher": matcher, "hooks": [{"type": "command", "command": command, **options}]}


class User:
    def __init__(self, harness, home):
        self.installed, self.home = Installed(harness), home
        self.file = self.installed.wiring.users_hooks.path
        self.event = "BeforeTool" if harness == "gemini" else "PreToolUse"
        for name in ("tool/1.0/guard.py", "tool/1.1/guard.py", "other.sh", "guard1.sh", "guard2.sh"):
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text("exit(0)\n")

    def save(self, *groups):
        """Changes their own entries, and leaves warden's. Returns the notices of the next pass."""
        settings = json.loads(self.file.read_text()) if self.file.exists() else {}
        kept = settings.setdefault("hooks", {}).get(self.event, [])
        settings["hooks"][self.event] = [*(each for each in kept if runs_launcher(each["hooks"][0])), *groups]
        return self.overwrite(settings)

    def overwrite(self, settings):
        cli.write_settings(settings, self.file)
        outcomes = [reconcile(order) for order in present.orders(self.installed.situation)]
        return [news.detail for outcome in outcomes for news in outcome.news]

    def adopt(self, *groups):
        self.save(*groups)
        adopt_hooks(self.installed.situation, candidates(self.installed.situation))

    @property
    def groups(self):
        found = entries(json.loads(self.file.read_text()))
        return [each.group for each in found if not runs_launcher(each.handler)]


@pytest.fixture
def user(home, request):
    return User(getattr(request, "param", "claude"), home)


OLD, NEW = group("sh ~/tool/1.0/guard.py"), group("sh ~/tool/1.1/guard.py")
EDITS = {
    "async": (group("sh ~/other.sh", **{"async": True}), group("sh ~/other.sh")),
    "matcher": (group("sh ~/other.sh"), group("sh ~/other.sh", "Bash|Write")),
    "timeout": (group("sh ~/other.sh"), group("sh ~/other.sh", timeout=5)),
    "command, timeout": (OLD, group('sh "$HOME/tool/1.0/guard.py" --strict', timeout=5)),
    "matcher, command": (OLD, NEW | {"matcher": "Edit"}),
    "command": (OLD, group("sh ~/other.sh")),
}


@pytest.mark.parametrize(
    ("user", "what"),
    [*(("claude", what) for what in EDITS), ("codex", "matcher"), ("gemini", "matcher, command")],
    indirect=["user"],
)
def test_an_edit_is_followed_with_one_notice_and_a_wipe_brings_the_edited_entry_back(user, what):
    before, after = EDITS[what]
    user.adopt(before)
    [notice] = user.save(after)
    assert f"was changed ({what})" in notice
    assert user.groups == [after]
    assert user.save(after) == []
    user.overwrite({})
    assert user.groups == [after]


def test_a_followed_hook_is_disowned_by_its_earlier_id_too(user):
    user.adopt(OLD)
    [hook] = user.installed.situation.installation.adopted
    user.save(NEW)
    cli.warden("disown", hook.id)
    user.overwrite({})
    assert user.groups == []


def test_a_hook_that_stood_beside_it_is_not_taken_for_its_successor(user):
    user.adopt(OLD)
    twin = OLD | {"matcher": "Write"}
    user.save(OLD, twin)
    assert user.save(twin) == []
    assert user.groups == [twin, OLD]


def test_a_logger_in_its_place_is_not_taken_for_its_successor(user):
    user.adopt(OLD)
    logger = group("sh ~/log.sh")
    assert user.save(logger) == []
    assert user.groups == [logger, OLD]


@pytest.mark.parametrize("user", ["gemini"], indirect=True)
def test_a_file_that_held_only_hooks_gets_its_own_bytes_back(user):
    user.adopt(OLD)
    own = b"// why: prod is sacred\r\n" + user.file.read_bytes().replace(b"\n", b"\r\n")
    user.overwrite(own)
    user.overwrite({})
    assert user.file.read_bytes() == own


def test_another_tools_overwrite_is_a_loss(user):
    user.adopt(OLD)
    theirs = group("sh ~/other.sh")
    assert user.overwrite({"hooks": {"PreToolUse": [theirs]}}) == []
    assert user.groups == [theirs, OLD]


def test_an_upgrade_that_writes_the_whole_file_is_followed(user):
    user.adopt(OLD)
    user.overwrite({"hooks": {"PreToolUse": [NEW]}})
    assert user.groups == [NEW]
    assert cli.is_wired()


def test_an_entry_comes_back_only_while_its_script_is_there(user, home):
    user.adopt(OLD)
    (home / "tool/1.0").rename(home / "aside")
    user.overwrite({})
    assert user.groups == []
    (home / "aside").rename(home / "tool/1.0")
    user.save()
    assert user.groups == [OLD]


def test_an_upgrade_in_steps_leaves_no_entry_without_a_script(user, home):
    user.adopt(OLD)
    user.save()
    user.save(*user.groups, NEW)
    assert user.groups == [OLD, NEW]
    (home / "tool/1.0/guard.py").unlink()
    [notice] = user.save(*user.groups)
    assert "was changed (command)" in notice
    assert user.groups == [NEW]


@pytest.mark.parametrize("user", ["claude", "codex", "gemini"], indirect=True)
@pytest.mark.parametrize("instead", [[], [group("sh ~/other.sh", "Bash|Write")]])
def test_an_entry_that_was_put_back_is_withdrawn_while_its_script_is_missing(user, home, instead):
    user.adopt(OLD)
    user.save(*instead)
    assert user.groups == [*instead, OLD]
    (home / "tool/1.0").rename(home / "aside")
    outcomes = map(reconcile, present.orders(user.installed.situation))
    assert "warden had put back" in " ".join(map(str, outcomes))
    assert user.groups == instead
    (home / "aside").rename(home / "tool/1.0")
    user.save(*instead)
    assert user.groups == [*instead, OLD]


@pytest.mark.parametrize("how", ["untouched", "edited", "doubled", "written again"])
def test_an_entry_that_the_user_wrote_is_never_withdrawn(user, home, how):
    user.adopt(OLD)
    if how != "untouched":
        user.save()
    if how == "edited":
        user.save(OLD | {"matcher": "Edit"})
        user.save(OLD)
    (home / "tool/1.0/guard.py").unlink()
    if how == "written again":
        user.save()
    user.save(*[OLD] * (1 + (how == "doubled")))
    user.save(*user.groups)
    assert user.groups == [OLD]


@pytest.mark.parametrize("beside", ["", "format"])
@pytest.mark.parametrize(("name", "is_followed"), [("check.sh", True), ("log.sh", False), ("", False)])
def test_a_plugins_upgrade_may_rename_its_scripts(user, beside, name, is_followed):
    def release(version, *names):
        root = plugin(version=version)
        groups = [group(str(script(root / each))) for each in names if each]
        cli.write_settings({"hooks": {"PreToolUse": groups}}, root / "hooks/hooks.json")

    release("1.0", "guard.sh", beside and f"{beside}1.sh")
    listed = json.loads(cli.warden("doctor", "--json").stdout)["hooks"]
    [id] = [each["id"] for each in listed if "guard.sh" in each["command"]]
    cli.warden("adopt", id, "--yes")
    release("1.1", name, beside and f"{beside}2.sh")
    [outcome] = map(reconcile, adopted.orders(user.installed.situation))
    notices = Alerts(user.installed.paths.alerts_dir).all()
    assert ["was changed" in each.message for each in notices] == [True] * is_followed
    assert ("no longer loaded" in str(outcome)) != is_followed


def test_a_numbered_script_is_no_version_of_another(user, home):
    first, second = group("sh ~/guard1.sh"), group("sh ~/guard2.sh")
    user.adopt(first)
    (home / "guard1.sh").unlink()
    user.save(first, second)
    assert user.groups == [first, second]


@pytest.mark.parametrize("user", ["codex", "gemini"], indirect=True)
def test_the_agent_cannot_take_it_out_or_empty_its_script(user):
    user.adopt(OLD)
    tool = "Bash" if user.installed.harness == "codex" else "run_shell_command"
    edited = json.dumps(json.loads(user.file.read_text().replace("tool/1.0", "tool/1.1")))
    for command in (f"cat > {user.file} <<'END'\n{edited}\nEND", ": > ~/tool/1.0/guard.py"):
        assert "adopted hook" in user.installed.denial(tool, {"command": command})
    assert not user.installed.denial(tool, {"command": ": > ~/tool/1.1/guard.py"})

"""What `doctor` makes of OpenCode's plugins and Pi's extensions."""

import pytest

from tests.support import cli
from tests.support.own_guards import look
from tests.support.plugin_cases import CASES, lay_out
from warden.harnesses import KNOWN
from warden.inventory.checking import check_hook
from warden.inventory.finding import find_here, find_in_repository
from warden.inventory.model import Machine, State

WAYS_OF_SAVING = {
    "as is": lambda data: data,
    "bom and crlf": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
}


def checked(paths):
    machine = Machine(paths, {})
    return [check_hook(hook, machine) for hook in find_here(machine, paths.home).hooks]


@pytest.mark.parametrize("way", WAYS_OF_SAVING)
@pytest.mark.parametrize("harness", CASES)
def test_each_dead_one_is_found_and_no_sound_one_is_faulted(harness, way, paths):
    home = paths.home / KNOWN.by_name[harness].home
    cases = lay_out(harness, home)
    cli.wire(harness)
    for file in filter(lambda each: each.is_file(), home.rglob("*")):
        file.write_bytes(WAYS_OF_SAVING[way](file.read_bytes()))
    found = {str(each.hook.file.relative_to(home)): each for each in checked(paths)}
    assert {file: "".join(fault.kind for fault in each.faults) for file, each in found.items()} == {
        case.file: case.kind for case in cases.values()
    }
    assert {each.state for each in found.values() if each.faults} == {State.DEAD}
    assert [file for file, each in found.items() if not each.is_guard] in ([], ["extensions/event.js"])


def test_nothing_of_theirs_is_watched_on_a_machine_without_them(paths):
    looked_at = find_here(
        Machine(paths, paths.environment() | {"PATH": ""}), paths.home / "project"
    ).looked_at
    assert [path for path in looked_at if "opencode" in str(path) or ".pi" in path.parts] == []


def test_an_index_hides_the_extensions_beside_it_that_it_does_not_import(paths):
    folder, code = paths.home / ".pi/agent/extensions", CASES["pi"]["sound"].code
    for name, text in {
        "index.ts": 'export { default } from "./used.ts";',
        "used.ts": code,
        "lost.ts": code,
    }.items():
        cli.write_settings(text, folder / name)
    assert {each.hook.plugin: each.state for each in checked(paths)} == {"used": "untested", "lost": "dead"}


def test_a_repository_is_not_faulted_for_packages_or_for_what_is_yet_to_be_built(tmp_path):
    listed = [
        "@acme/guard@1.2",
        ["./dist/plugin.js", {}],
        "git+https://me:secret@example.com/kit",
        "./gone.js",
    ]
    cli.write_settings({"plugin": listed}, tmp_path / "opencode.json")
    found = {hook.plugin: [fault.kind for fault in hook.obstacles] for hook in find_in_repository(tmp_path)}
    assert found == {"guard": [], "plugin.js": [], "kit": [], "gone": ["plugin-missing"]}


@pytest.mark.parametrize(
    ("present", "listed", "state"),
    [
        ("guard.js", ".opencode/plugins/guard.js", State.FRAGILE),
        ("guard.ts", "./plugin/guard.js", State.FRAGILE),
        ("other.js", "./plugins/guard.js", State.DEAD),
        ("index.js", "./guard/index.js", State.DEAD),
    ],
)
def test_a_wrong_path_is_not_dead_if_opencode_finds_the_plugin_by_itself(paths, present, listed, state):
    folder = paths.home / "project/.opencode"
    cli.write_settings(CASES["opencode"]["sound"].code, folder / "plugins" / present)
    cli.write_settings({"plugin": [listed]}, folder / "opencode.json")
    found = [
        check_hook(hook, Machine(paths, {}, anywhere=True)) for hook in find_in_repository(folder.parent)
    ]
    assert [each.state for each in found] == [State.UNTESTED, state]


FOLDERS = {"pi": ".pi/agent/extensions", "opencode": ".config/opencode/plugins"}


@pytest.mark.parametrize(
    ("harness", "right", "wrong"),
    [("pi", "tool_call", "toolcall"), ("opencode", "execute.before", "execute.befor")],
)
def test_a_guard_under_a_misspelt_event_is_dead(paths, harness, right, wrong):
    code = CASES[harness]["sound"].code.replace(right, wrong).replace(": true", ":true")
    cli.write_settings(code, paths.home / FOLDERS[harness] / "guard.js")
    assert [(each.state, each.is_guard) for each in checked(paths)] == [(State.DEAD, True)]


@pytest.mark.parametrize("harness", FOLDERS)
def test_a_namesake_in_another_harness_hides_no_loss(paths, harness):
    for name, folder in FOLDERS.items():
        cli.write_settings(CASES[name]["sound"].code, paths.home / folder / "guard.js")
    cli.wire(*FOLDERS)
    assert look() == []
    (paths.home / FOLDERS[harness] / "guard.js").unlink()
    assert [(FOLDERS[harness] in each.detail, each.warning) for each in look()] == [(True, False)]

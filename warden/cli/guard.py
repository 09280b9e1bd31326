"""guard new, test, add, sync, list and remove."""

import contextlib
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

import rollback
from rollback import Change, Report, diffs, releases
from rollback.entries import inside
from warden.alerts.store import Alerts
from warden.base import root_only
from warden.base.errors import UsageError, WardenError
from warden.base.text import show_duration
from warden.cli import trial_output
from warden.cli.registry import examples
from warden.cli.terminal import AsJson, Yes, print_diff, print_json, require_consent, say
from warden.config.guard_sources import is_shipped_name
from warden.guards import live
from warden.guards.adding import Addition
from warden.guards.manifest import Guard
from warden.guards.origin import ORIGIN_NAME, Origin
from warden.guards.publishing import staged_failures
from warden.guards.schema import valid_name
from warden.guards.sources import Source, declared, shipped_names
from warden.guards.staging import Staged, stage, stage_live
from warden.guards.starter import write_starter
from warden.guards.store import MANIFEST_NAME, SECONDS, store_of
from warden.guards.syncing import plan_sync
from warden.orders import guards, managed
from warden.state.current import current_situation, installed_paths
from warden.state.situation import Situation

app = typer.Typer(no_args_is_help=True, help="Write, test, add, list and remove guards.")

_SOURCE = "A shipped guard's name, a folder of guards, or a git URL."
Rev = Annotated[str | None, typer.Option(help="For a git URL: a commit, tag or branch.")]
_MOST_DIFF_LINES = 400


@app.command()
@examples("warden guard new no-force-push  # then: warden publish no-force-push")
def new(name: Annotated[Path, typer.Argument(help="The guard's name, and the folder to make.")]) -> None:
    """Write a working guard to start from."""
    try:
        valid_name(name.name)
    except ValueError as error:
        raise UsageError(f"{name.name!r} cannot name a guard: {error}.") from None
    write_starter(name)
    say(f"Wrote {name}/guard.toml, whose rules deny force pushes.")
    quoted = shlex.quote(str(name))
    say(f"Edit it, try it with `warden guard test {quoted}`, then run: warden publish {quoted}")


@app.command()
@examples("warden guard add git files secrets", "warden guard add git+https://example.com/acme/guards.git")
def add(
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE...", help=_SOURCE, autocompletion=shipped_names)
    ],
    rev: Rev = None,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Put guards live, all or none."""
    situation = current_situation()
    report = add_guards(situation, [Source.typed(each, rev) for each in sources], yes)
    trial_output.conclude(situation, report, as_json)


def add_guards(
    situation: Situation, sources: Sequence[Source], yes: bool, *, quietly: bool = False
) -> Report:
    managed.require_roots_sources(sources, situation.paths)
    with _scratch() as scratch:
        staged = stage(sources, scratch)
        addition = Addition(situation, f"add {', '.join(each.guard.name for each in staged)}", staged)
        return _publish(addition, yes, quietly=quietly)


@app.command()
@examples("warden guard sync")
def sync(yes: Yes = False, as_json: AsJson = False) -> None:
    """Make the live guards what warden.toml declares. Those that you added by hand stay."""
    situation = current_situation()
    _require_valid_config(situation)
    managed.require_roots_sources(declared(situation.policy, situation.paths), situation.paths)
    with _scratch() as scratch:
        report = _publish(plan_sync(situation, scratch), yes)
    trial_output.conclude(situation, report, as_json)


@app.command()
@examples("warden guard test no-force-push", "warden guard test  # the live guards")
def test(
    source: Annotated[str | None, typer.Argument(help=f"{_SOURCE} Or a live guard's name.")] = None,
    rev: Rev = None,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Run guards' cases, the slow ones too, and publish nothing."""
    situation, results = current_situation(), []
    with _scratch() as scratch:
        staged = _to_test(situation, source, rev, scratch)
        if fetched := [each for each in staged if each.origin.commit]:
            for each in fetched:
                _show(each, None)
            require_consent("Run these cases?", yes)
        for each in staged:
            name, count = each.guard.name, len(each.guard.cases)
            failures = staged_failures(situation, each.guard, each.folder, each.shown)
            results.append({"name": name, "ok": not failures, "cases": count, "failures": failures})
            said = "fails" if failures else f"gets its {count} cases right"
            say(f"{name}, from {each.shown}, {said}.", "red" if failures else "green")
            for failure in failures:
                say(f"  {failure}")
    ok = all(each["ok"] for each in results)
    if as_json:
        print_json({"ok": ok, "guards": results})
    raise typer.Exit(0 if ok else WardenError.exit_status)


def _to_test(situation: Situation, text: str | None, rev: str | None, scratch: Path) -> list[Staged]:
    store = store_of(situation.paths)
    source, found = Source.typed(text or ".", rev), store.live_releases()
    is_meant = Path(MANIFEST_NAME).exists() if text is None else bool(source.folders())
    found = [] if is_meant or rev else [each for each in found if text in (None, each.name)]
    for release in found:
        if damage := live.damage(store, release):
            raise WardenError(f"{damage[0].rstrip('.')}, so no case was run. Run `warden heal`.")
    return stage_live(found, scratch) or stage([source], scratch)


def _require_valid_config(situation: Situation) -> None:
    if situation.policy_problem:
        raise UsageError(f"Nothing was published. {situation.policy_problem}")


@contextlib.contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="warden-guards-") as scratch:
        yield Path(scratch)


def _publish(addition: Addition, yes: bool, *, quietly: bool = False) -> Report:
    situation, store = addition.situation, store_of(addition.situation.paths)
    _require_valid_config(situation)
    for each in addition.staged if store.shared else ():
        root_only.share_tree(each.folder)
    addition = addition.without_unchanged()
    if not (addition.staged or addition.removed):
        return Report(rollback.Outcome.UNCHANGED, addition.label)

    def confirm(manifest: rollback.Manifest) -> bool:
        for each in addition.staged:
            _show(each, store)
        for name in addition.removed:
            say(f"{name} is no longer declared, and is removed.", bold=True)
        return trial_output.asking(yes)(manifest)

    report = addition.publish() if quietly and yes else addition.publish(confirm, trial_output.show_progress)
    if store.shared:
        managed.share(situation)
    return report


def _show(staged: Staged, store: rollback.Store | None) -> None:
    """What differs from the live guard of that name. Of a fetched one, the text as well."""
    name, origin = staged.guard.name, staged.origin
    say(name, bold=True)
    say(f"  {_describe_origin(origin)}\n  {describe(staged.guard)}")
    before = next((each for each in store.live_releases() if each.name == name), None) if store else None
    old = (store and before and releases.sound_entries(store, name, before.id)) or {}
    new = releases.read_source(staged.folder)
    changes = {
        path: Change(old.get(path), new.get(path))
        for path in {*old, *new} - {ORIGIN_NAME}
        if old.get(path) != new.get(path)
    }
    if before:
        say("  It replaces the live guard of that name.")
    for line in trial_output.listed(changes):
        say(line)
    if origin.commit and changes:
        old_files = store.pristine / name / before.id / "files" if store and before else staged.folder
        diff = b"".join(diffs.unified(changes, inside(old_files), inside(staged.folder)))
        lines = diff.decode(errors="replace").split("\n")
        print_diff("\n".join(lines[:_MOST_DIFF_LINES]))
        if len(lines) > _MOST_DIFF_LINES:
            say(
                f"  There is more. While this waits for your answer, the files are in {staged.folder}",
                "yellow",
            )


@app.command("list")
@examples("warden guard list")
def list_guards(as_json: AsJson = False) -> None:
    """List the live guards."""
    situation = current_situation()
    store = store_of(situation.paths)
    found = [(each, live.guard_of(store, each), live.damage(store, each)) for each in store.live_releases()]
    if as_json:
        print_json(
            [
                {"name": release.name, "release": release.id, "path": str(release.folder), "ok": not damage}
                | {"events": guard.events, "tools": guard.tools, "cases": len(guard.cases)}
                | {"paused": situation.guard_is_off(release.name)}
                | {"origin": live.origin_of(store, release)._asdict()}
                for release, guard, damage in found
            ]
        )
    elif not (found or store.lost_releases()):
        say("No guard is published. `warden guard new NAME` writes one to start from.")
    else:
        for release, guard, damage in found:
            say(f"{release.name}  {release.id}  {describe(guard)}")
            if (origin := live.origin_of(store, release)).source:
                say(f"  {_describe_origin(origin)}")
            if situation.guard_is_off(release.name):
                say("  Off: it is paused. `warden resume` ends that.", "yellow")
            if damage:
                say(f"  {damage[0].rstrip('.')}. Run `warden heal`.", "red")
        for gone in map(guards.lost, store.lost_releases()):
            say(f"{gone.detail} {gone.remedy}", "red")


def _live_names() -> list[str]:
    with contextlib.suppress(WardenError, OSError):
        return [release.name for release in store_of(installed_paths()).live_releases()]
    return []


@app.command()
@examples("warden guard remove no-force-push")
def remove(
    name: Annotated[str, typer.Argument(help="A name from `warden guard list`.", autocompletion=_live_names)],
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Take a guard out. `warden rollback` puts it back."""
    situation = current_situation()
    store = store_of(situation.paths)
    if name in store.lost_releases():
        require_consent(f"The files of {name} are gone already. Forget it?", yes)
        store.forget_release(name)
        Alerts(situation.paths.alerts_dir).resolve(f"guard.{name}.files")
        trial_output.conclude(
            situation, rollback.Report(rollback.Outcome.COMMITTED, f"remove {name}"), as_json
        )
    if name not in (release.name for release in store.live_releases()):
        raise WardenError(f"There is no guard {name}. Nothing was changed. `warden guard list` names them.")
    confirm = trial_output.asking(yes)
    report = rollback.remove_release(store, name, confirm=confirm, progress=trial_output.show_progress)
    trial_output.conclude(situation, report, as_json)


def _describe_origin(origin: Origin) -> str:
    source = f"the shipped {origin.source}" if is_shipped_name(origin.source) else origin.source
    at = f" at {origin.commit}" * bool(origin.commit)
    by = f", by [guards.{origin.table}]" * bool(origin.table)
    return f"From {source}{at}{by}." + f" Only in {', '.join(origin.paths)}." * bool(origin.paths)


def describe(guard: Guard) -> str:
    rules = f"Has {len(guard.rules)} rule{'s' * (len(guard.rules) > 1)}." * bool(guard.rules)
    if guard.is_only_rules:
        return rules
    tools = "" if guard.tools == ("*",) else f", for {', '.join(guard.tools)}"
    long = f", for up to {show_duration(guard.seconds)}" * (guard.seconds > SECONDS)
    failing = "closed" if any(map(guard.fails_closed, guard.events)) else "open"
    when = f"{', '.join(guard.events)}{tools}{long}"
    return f"Runs {shlex.join(guard.command)} at {when}; fails {failing}. {rules}".rstrip()

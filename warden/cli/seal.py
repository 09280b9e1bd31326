"""seal, accept and revert."""

import os
from typing import Annotated

import typer

from rollback.links import real_path
from warden.base.errors import UsageError, WardenError
from warden.base.paths import Paths
from warden.cli.registry import examples
from warden.cli.terminal import AsJson, Yes, print_diff, print_json, require_consent, say
from warden.seal import asked, reverting, showing
from warden.seal.scanning import is_within, located
from warden.seal.store import Changes, Store, id_of
from warden.setup import sealing
from warden.state.current import current_situation, installed_paths

_UNCHANGED = "The agents' records are as they were sealed."

Which = Annotated[
    list[str] | None,
    typer.Argument(metavar="[ID | PATH...]", help="An alert's id, or some of the files. The default is all."),
]


@examples("warden seal", "warden seal ~/project/AGENTS.md  # and this too", "warden seal --diff")
def seal(
    path: Annotated[list[str] | None, typer.Argument(help="More files or folders to seal.")] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="PATH", help="Leave this out.")] = None,
    diff: Annotated[bool, typer.Option("--diff", help="Only show what has changed. Exit 1 if any.")] = False,
    off: Annotated[bool, typer.Option("--off", help="Stop watching records.")] = False,
    as_json: AsJson = False,
) -> None:
    """Keep a copy of your agents' instructions, skills and definitions, and alert when they change."""
    situation = current_situation()
    paths, store = situation.paths, Store(situation.paths)
    if diff + off + bool(path or ignore) > 1:
        raise UsageError("--diff and --off each stand alone. Nothing was changed.")
    situation.require_installation()
    if off:
        sealing.turn_off(situation)
        _conclude("No record is watched now.", {}, as_json)
        return
    if not diff:
        sealing.turn_on(situation, _absolute(paths, path), _absolute(paths, ignore))
    sealed = store.load()
    changes = sealed.changes(sealed.scan())
    _show(paths, changes)
    id = id_of(changes) if changes else None
    choice = f"That is not sealed. `warden accept {id}` keeps it, and `warden revert {id}` takes it back."
    count = (
        f"Sealed files and links: {len(sealed.entries)}. A change that you did not ask for raises an alert."
    )
    words = choice if changes else _UNCHANGED if diff else count
    _conclude(words, changes, as_json, ok=not changes, id=id, sealed=sorted(sealed.entries))
    raise typer.Exit(1 if changes else 0)


@examples("warden accept  # shows the changes, and asks", "warden accept 3fa9c1d204")
def accept(which: Which = None, yes: Yes = False, as_json: AsJson = False) -> None:
    """Seal changed records as they are now."""
    paths = installed_paths()
    store = Store(paths)
    if changes := _chosen(paths, which or [], "Keep this?", yes):
        with store.locked():
            store.accept(store.load(), changes)
    _conclude(f"Accepted: {showing.names(paths, changes)}." if changes else _UNCHANGED, changes, as_json)


@examples("warden revert  # shows the changes, and asks", "warden revert 3fa9c1d204", "warden revert --undo")
def revert(
    which: Which = None,
    undo: Annotated[bool, typer.Option("--undo", help="Undo the last revert, or a numbered one.")] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Put the sealed records back. What they replace is kept."""
    paths = installed_paths()
    store = Store(paths)
    changes = _to_undo(store, which or []) if undo else _chosen(paths, which or [], "Take this back?", yes)
    if not changes:
        _conclude("That is undone already." if undo else _UNCHANGED, changes, as_json, undo=None)
        return
    with store.locked():
        id = reverting.revert(store, changes)
    done = f"{'Gave back' if undo else 'Reverted'}: {showing.names(paths, changes)}."
    _conclude(f"{done} `warden revert --undo {id}` undoes that.", changes, as_json, undo=id)


def _to_undo(store: Store, which: list[str]) -> Changes:
    ids = store.revert_ids()
    wanted = [each.zfill(4) for each in which] or ids[-1:]
    if len(wanted) != 1 or wanted[0] not in ids:
        known = f"Name one, from {ids[0]} to {ids[-1]}." if ids else "Nothing has been reverted."
        raise UsageError(f"There is no such revert to undo. {known}")
    return reverting.undoing(store, wanted[0])


def _chosen(paths: Paths, which: list[str], question: str, yes: bool) -> Changes:
    """An id is consent to the changes that its alert showed, and to no others."""
    sealed = Store(paths).load()
    scan = sealed.scan()
    changes = sealed.changes(scan)
    unasked = asked.unasked(changes, scan, list(asked.load(Store(paths)).values()))
    if not changes or which == [id_of(changes)]:
        return changes
    if which == [id_of(unasked)]:
        return unasked
    named = _absolute(paths, which)
    named += [*map(located, named), *map(real_path, named)]
    chosen = {p: c for p, c in changes.items() if not which or is_within(named, p, scan.names.get(p, p))}
    _show(paths, chosen or changes)
    if not chosen:
        raise WardenError(
            "That is no changed file, or the records have changed again since that id. Nothing was done. "
            f"The changes above have the id {id_of(changes)}."
        )
    require_consent(question, yes, "" if which else id_of(chosen))
    return chosen


def _absolute(paths: Paths, given: list[str] | None) -> list[str]:
    """No shell has expanded `~` in a chat."""
    return [os.path.abspath(paths.expand(each)) for each in given or ()]


def _show(paths: Paths, changes: Changes) -> None:
    for path, change in changes.items():
        say(f"{showing.heading(paths, path, change)}.", bold=True)
        if lines := showing.diff_lines(paths, path, change):
            print_diff("\n".join(lines))


def _conclude(words: str, changes: Changes, as_json: bool, **fields: object) -> None:
    if as_json:
        print_json({"ok": True, "changed": list(changes), **fields})
    else:
        say(words)

"""What `warden publish --into`, or the rollback of one, would change and run."""

import codecs
import contextlib
import os
import re
import stat
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from rollback import journal
from rollback.bundles import Bundle, find_bundle, last_publish
from rollback.errors import RollbackError
from rollback.layout import Layout
from rollback.links import read_link
from warden.analysis.commands.disk import Disk, absolute, agree, located, parts, status
from warden.analysis.commands.model import Access, Action
from warden.analysis.commands.result import Step, Trial
from warden.analysis.shell import UNKNOWN, Arguments, Command, Word, split_arguments
from warden.base.paths import Paths

_COMMANDS = ("--check", "--restart", "--health", "--prove")
_MOVING_THE_STORE = ("HOME", "XDG_STATE_HOME")
_MOST_FILES = 1000  # past this, all of the folder counts as changed
_LARGEST_FILE = 256 * 1024
_LARGEST_PATCH = 8 * 1024 * 1024
_PATCHED = re.compile(
    rb'^(?:--- ([^\t\n]+).*\n\+\+\+ ([^\t\n]+)|diff --git (.+?) ("?b/.+|\S+)$|(?:rename|copy) \w+ (.+))',
    re.MULTILINE,
)
_LOOP = re.compile(r"\b(?:while|until|for|watch|xargs)\s")


def trial_of(command: Command, earlier: Sequence[Step], text: str, paths: Paths) -> Trial | None:
    """None for any other command, such as one that publishes a guard or rolls one back.

    `earlier` has the steps before it in the same call, and `text` is all of that call.
    """
    arguments = split_arguments(command.arguments, (*_COMMANDS, "--into", "--protect"))
    name = arguments.operands[0].text if arguments.operands else ""
    if arguments.has("--help", "-h", "--abandon"):
        return None
    if name == "publish" and arguments.has("--into"):
        return _publish(command, arguments, earlier, str(paths.home))
    if name == "rollback" and command.environment.keys().isdisjoint(_MOVING_THE_STORE):
        with contextlib.suppress(RollbackError, OSError):
            return _rollback(command, arguments.operands[1:], earlier, text, Layout(paths.state_dir))
    return None


def _publish(command: Command, arguments: Arguments, earlier: Sequence[Step], home: str) -> Trial:
    into, sources = arguments.values("--into")[-1], arguments.operands[1:]
    root = absolute(into.text, command.folder)
    texts = [word.text for option in _COMMANDS for word in arguments.values(option)[-1:]]
    if UNKNOWN in root or into.is_glob or not all(word.known for word in sources[1:]):
        return Trial(root, texts, doubt="Spell out its folder and its options")
    source = absolute(sources[0].text, command.folder) if sources else UNKNOWN
    changes = _from_folder(source, root) if os.path.isdir(source) else _from_patch(source, root)
    if changes is None or _is_changed(source, earlier, home):
        changes = [*(changes or ()), Access(Word(root), root, Action.ALTER)]
    return Trial(root, texts, changes)


def _rollback(
    command: Command, named: Sequence[Word], earlier: Sequence[Step], text: str, store: Layout
) -> Trial | None:
    before = [step.trial for step in earlier if step.trial]
    # Each run goes one further back, and only the first can be known now.
    is_repeated = not named and (any(each.goes_back for each in before) or _LOOP.search(text))
    if is_repeated or not all(word.known and not word.is_glob for word in named):
        return Trial(UNKNOWN, doubt="Name the bundle, as `warden bundles list` gives it", goes_back=True)
    bundle: Bundle | None
    if named:
        name = named[0].text
        is_id = (store.bundles / name).parent == store.bundles and (store.bundles / name).is_dir()
        bundle = find_bundle(store, name if is_id else absolute(name, command.folder))
    elif unfinished := journal.read(store):
        bundle = Bundle(store.bundles / unfinished.bundle)
    else:
        bundle = last_publish(store)
    if bundle is None:  # it can only undo a publish of this same call, which is judged already
        return Trial(UNKNOWN, goes_back=True) if before else None
    manifest = bundle.manifest
    if manifest.releases:
        return None
    root, changes = str(manifest.root), []
    for name, (old, new) in manifest.changes.items():
        if old and old.kind == "link":
            changes.append(Access(Word(f"{root}/{name}"), root, Action.REMOVE, link_to=old.target))
        elif "folder" not in (old and old.kind, new and new.kind) or os.path.islink(f"{root}/{name}"):
            is_read = old and len(manifest.changes) <= _MOST_FILES
            data = _read(f"{bundle.path}/files/{name}", _LARGEST_FILE) if is_read else b""
            changes += _replaced(root, name, data)
    texts = list(filter(None, (manifest.steps.restart, manifest.steps.health)))
    return Trial(root, texts, changes, goes_back=True)


def _from_folder(source: str, root: str) -> list[Access] | None:
    names, changes = list(islice(_files_in(Path(source)), _MOST_FILES + 1)), []
    if len(names) > _MOST_FILES:
        return None
    for name in names:
        new, old = f"{source}/{name}", f"{root}/{name}"
        if (target := read_link(new)) is not None:
            if target != read_link(old):
                changes.append(Access(Word(old), root, Action.REMOVE, link_to=target))
        elif not _is_same(data := _read(new, _LARGEST_FILE), new, old):
            changes += _replaced(root, name, data)
    return changes


def _files_in(source: Path) -> Iterator[str]:
    """Links too, also those to folders."""
    for folder, folders, files in os.walk(source):
        folders[:] = [name for name in folders if name != ".git"]
        links = [name for name in folders if os.path.islink(f"{folder}/{name}")]
        yield from (str(Path(folder, name).relative_to(source)) for name in (*files, *links))


def _is_same(data: bytes, new: str, old: str) -> bool:
    found, wanted = status(old), status(new)
    if not (found and wanted) or os.path.islink(old) or len(data) != wanted.st_size:
        return False
    return found.st_mode == wanted.st_mode and _read(old, len(data) + 1) == data


def _from_patch(source: str, root: str) -> list[Access] | None:
    """A name may be meant with or without its first folder. Where that is in doubt, both count."""
    patch = _read(source, _LARGEST_PATCH).removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    headers = [tuple(map(_unquoted, names)) for names in _PATCHED.findall(patch)]
    given = {name for names in headers for name in names} - {"", "/dev/null"}
    is_whole = (found := status(source)) and found.st_size <= _LARGEST_PATCH
    if not (is_whole and 0 < len(given) <= _MOST_FILES) or b" 120000\n" in patch:  # the mode of a link
        return None
    if any(old and old == new for old, new, *_ in headers):
        names = given
    else:
        names = {name.partition("/")[2] or name for name in given}
        names |= {name for name in given if not name.startswith(("a/", "b/"))}
    added = b"\n".join(re.findall(rb"(?m)^\+(?!\+\+ )(.*)", patch))[:_LARGEST_FILE]
    return [change for name in sorted(names) for change in _replaced(root, name, added)]


def _unquoted(name: bytes) -> str:
    if name.startswith(b'"'):
        name = name[1:].rpartition(b'"')[0].decode("unicode_escape", "replace").encode("latin-1", "replace")
    return os.fsdecode(re.sub(rb" +\d\d(?:\d\d)?-\d\d-\d\d.*", b"", name).rstrip())


def _replaced(root: str, name: str, data: bytes) -> Iterator[Access]:
    """The text is given as only partly known: a failed trial, or a later rollback, changes the file again."""
    path = Word(f"{root}/{name}")
    yield Access(path, root, content=data.decode(errors="replace") + UNKNOWN)
    if os.path.islink(path.text):
        yield Access(path, root, Action.REMOVE)


def _is_changed(source: str, earlier: Sequence[Step], home: str) -> bool:
    disk = Disk()
    place = parts(disk.resolve(source))
    return any(
        agree(parts(disk.resolve(located(each, home))), place, each.path.is_glob)
        for step in earlier
        for each in step.accesses
        if each.changes_files
    )


def _read(path: str, most: int) -> bytes:
    """Only a regular file: opening a pipe would hang the call."""
    if (found := status(path)) and stat.S_ISREG(found.st_mode):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            return file.read(most)
    return b""

"""Applies a patch to scratch copies of the files that it names, so that it can be laid over like a folder."""

import codecs
import itertools
import os
import re
from pathlib import Path

from rollback import durable, git, overlay
from rollback.entries import Entry, chunks, folders_above, inspect, parent_of
from rollback.errors import Refused

_LARGEST = 64 << 20
_HEADER = re.compile(rb'^--- "?([^\t\n]*).*\n\+\+\+ "?([^\t\n]*).*\n@@ ', re.MULTILINE)
_GIT_PREFIX = re.compile(rb'^(diff --git "?a/|--- "?a/|\+\+\+ "?b/)', re.MULTILINE)


def apply(patch: Path, root: Path, scratch: Path) -> dict[str, Entry | None]:
    """What the patch makes of each path that it names. The new bytes are in `scratch`."""
    if patch.stat().st_size > _LARGEST:
        raise Refused(f"{patch} is larger than {_LARGEST >> 20} MiB. Publish a folder instead.")
    text = patch.read_bytes().removeprefix(codecs.BOM_UTF8)
    if b"\r" in text and b"\n" not in text.rstrip():
        raise Refused(f"{patch} has CR line ends. Save it with LF. Nothing was changed.")
    headers = _HEADER.findall(text)
    for name in itertools.chain(*headers):
        if name.startswith(b"/") and name.split()[0] != b"/dev/null":
            raise Refused(f"{patch} names the absolute path {os.fsdecode(name)}. Nothing was changed.")
    complaints = []
    for strip in _strip_options(text, headers):
        try:
            return _attempt(text, strip, root, scratch)
        except Refused as complaint:
            complaints.append(complaint)
    hint = "\nThe patch has CRLF line ends. Do the files?" if b"\r\n" in text else ""
    raise Refused(f"{patch} cannot be applied to {root}, and nothing was changed:\n{complaints[0]}{hint}")


def _strip_options(text: bytes, headers: list[tuple[bytes, bytes]]) -> list[str]:
    """Where the names leave no doubt there is no second try, which could put a new file in a wrong place."""
    if any(old == new for old, new in headers):
        return ["-p0"]
    return ["-p1"] if _GIT_PREFIX.search(text) else ["-p1", "-p0"]


def _attempt(text: bytes, strip: str, root: Path, scratch: Path) -> dict[str, Entry | None]:
    def git_apply(*options: str) -> bytes:
        # No repository around the store, and no one's settings, may change what a patch means.
        alone = {"GIT_DIR": os.devnull, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        return git.run(scratch, "apply", strip, "--whitespace=nowarn", *options, given=text, variables=alone)

    batch = durable.Batch()
    durable.remove_tree(scratch)
    batch.folder(str(scratch))
    # Only the reversed patch lists the old name of a file that is renamed or copied.
    listed = git_apply("--numstat", "-z") + git_apply("--numstat", "-z", "--reverse")
    names = sorted({os.fsdecode(line.split(b"\t", 2)[2]) for line in listed.split(b"\0") if line})
    originals = {}
    for name in names:
        if {"", ".", ".."} & set(name.split("/")):
            raise Refused(f"{name} leads out of {root}, or is not a plain path.")
        original = root / overlay.resolve(root, parent_of(name), {}) / Path(name).name
        originals[name] = entry = inspect(original)
        if entry and entry.kind == "file":
            batch.create(f"{scratch}/{name}", chunks(original), entry.mode)
        elif entry and entry.kind == "link":
            batch.link(f"{scratch}/{name}", entry.target)
    git_apply()

    patched = {name: _with_mode_of(originals[name], inspect(scratch / name)) for name in names}
    patched = {name: entry for name, entry in patched.items() if entry or originals[name]}
    return {**dict.fromkeys(folders_above(patched), Entry("folder", 0o755)), **patched}


def _with_mode_of(old: Entry | None, new: Entry | None) -> Entry | None:
    """git knows only whether a file is executable. A private file must stay private."""
    if not (old and new and old.kind == new.kind == "file"):
        return new
    if old.mode & 0o100 == new.mode & 0o100:
        return new._replace(mode=old.mode)
    return new._replace(mode=old.mode | (old.mode & 0o444) >> 2 if new.mode & 0o100 else old.mode & ~0o111)

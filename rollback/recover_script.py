"""Fills in recover.sh, which restores a bundle when Python is gone."""

import os
from collections.abc import Mapping
from pathlib import Path
from shlex import quote

from rollback.entries import folders_above, kind_of
from rollback.manifest import Manifest

_TEMPLATE = Path(__file__).with_name("recover.template.sh")


def render(manifest: Manifest, checksums: Mapping[str, str], list_checksum: str) -> bytes:
    wanted = {**manifest.carried, **manifest.before}
    published = {name: entry.sha256 for name, entry in manifest.after.items() if entry}
    checks = [f"check_copy {quote(name)} {sha256}" for name, sha256 in checksums.items()]
    checks += [
        f"check_folder {quote(name)}"
        for name in folders_above(wanted)
        if kind_of(wanted.get(name)) != "folder"
    ]
    folders, removals, files, links = [], [], [], []
    for name, entry in sorted(wanted.items()):
        known = quote(published.get(name, ""))
        if entry is None:
            removals.append(f"remove {quote(name)} {known}")
        elif entry.kind == "folder":
            folders.append(f"put_folder {quote(name)} {entry.mode:o}")
        elif entry.kind == "link":
            links.append(f"put_link {quote(name)} {known} {quote(entry.target)}")
        else:
            files.append(f"put_file {quote(name)} {known} {entry.sha256} {entry.mode:o}")
    restart = manifest.steps.restart
    lines = [
        f"root={quote(str(manifest.root))}",
        f"check_list {list_checksum}",
        *checks,
        *folders,
        *reversed(removals),
        *files,
        *links,
        f"finish {quote(restart or '')}",
    ]
    return _TEMPLATE.read_bytes().replace(b"# THE CHANGE", os.fsencode("\n".join(lines)))

"""The files that an `apply_patch` text changes. Codex defined the format, and other harnesses took it up."""

import itertools
import re
from collections.abc import Iterator

from warden.model.event import FileWrite, Replacement

# As loose as the most lenient reader: a path too many costs little, and one too few goes unguarded.
_HEADER = re.compile(r"\s*\*\*\*\s*(add|update|delete|move)\s+(file|to):(.*)", re.IGNORECASE)


def writes(patch: str) -> tuple[FileWrite, ...]:
    """Each file added, edited, deleted or moved. A move gives both paths, with an unknown result."""
    lines = [line.removesuffix("\r") for line in patch.rstrip().split("\n")]
    headers = [(index, found) for index, line in enumerate(lines) if (found := _HEADER.match(line))]
    # An indented header may also be a line of context, so there is no telling whose the hunks are.
    ambiguous = any(found[0][0].isspace() for _, found in headers)
    changed: list[FileWrite] = []
    for (start, header), (end, _) in itertools.pairwise([*headers, (len(lines), None)]):
        assert header
        action, path = header[1].lower(), header[3].strip()
        body = [line for line in lines[start + 1 : end] if not line.startswith("***")]
        if action == "move" and header[2].lower() == "to":
            changed[-1:] = [*(FileWrite(source.path) for source in changed[-1:]), FileWrite(path)]
        elif action == "move":
            changed += [FileWrite(side.strip()) for side in path.split("->", 1)]
        elif ambiguous or action == "delete":
            changed.append(FileWrite(path))
        elif action == "add":
            changed.append(FileWrite(path, "".join(f"{line[1:]}\n" for line in body if line[:1] == "+")))
        else:
            changed.append(FileWrite(path, replacements=tuple(_replacements(body))))
    return tuple(write for write in changed if write.path)


def _replacements(body: list[str]) -> Iterator[Replacement]:
    for is_marker, group in itertools.groupby(body, lambda line: line.startswith("@@")):
        hunk = [] if is_marker else list(group)
        old, new = ([line[1:] for line in hunk if not line.startswith(other)] for other in "+-")
        if old != new:
            # Otherwise the last line end is left out, as the file may have none.
            ending = "" if new else "\n"
            yield Replacement("\n".join(old) + ending, "\n".join(new))

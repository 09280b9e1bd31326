"""Changes in words. A record's own text is redacted, bounded, and never passes for warden's."""

from collections.abc import Iterator
from pathlib import Path

from rollback.diffs import unified
from rollback.entries import Change
from rollback.errors import Refused, listing, printable
from warden.base.paths import Paths
from warden.coordination.redaction import redact
from warden.seal.store import Changes, Store

_LONGEST_DIFF = 100_000  # of one file
_LONGEST_IN_AN_ALERT = 1500
_LONGEST_LINE = 300
_MOST_FILES = 5


def names(paths: Paths, changes: Changes) -> str:
    return listing((paths.portable(Path(path)) for path in changes), _MOST_FILES)


def heading(paths: Paths, path: str, change: Change) -> str:
    before, after = change
    what = "was added" if not before else "was removed" if not after else "was changed"
    if after and after.kind != "file":
        what = f"is now a link to {_ticked(after.target)}" if after.target else "cannot be read"
    elif before and after and before.sha256 == after.sha256:
        what = "has another mode"
    return f"{_ticked(paths.portable(Path(path)))} {what}"


def diff_lines(paths: Paths, path: str, change: Change, limit: int = _LONGEST_DIFF) -> list[str]:
    """With a space after each mark, so that a secret is known as it is in the file."""
    files = Change(*(entry if entry and entry.kind == "file" else None for entry in change))
    copy = str(Store(paths).copies / (files.before.sha256 if files.before else ""))
    try:
        diff = b"".join(unified({"record": files}, lambda _: copy, lambda _: path)).decode(errors="replace")
    except Refused:
        return ["(no diff, as one version cannot be read)"]
    head, mark, hunks = diff.partition("\n@@")
    if not mark:
        return ["(not text, or too large to show)"] if "Binary files" in head else []
    lines = f"@@{hunks[: 2 * limit]}".replace("\r\n", "\n").replace("\ufeff", "").rstrip("\n").split("\n")
    spaced = (line if line[:1] == "@" else f"{line[:1]} {line[1:]}" for line in lines if line[:1] != "\\")
    return printable(redact("\n".join(spaced), limit)).split("\n")


def in_one_line(paths: Paths, changes: Changes) -> str:
    shown = list(changes.items())[:_MOST_FILES]
    sentences = [
        " ".join([f"{heading(paths, *each)}.", *_excerpt(paths, *each, _LONGEST_IN_AN_ALERT // len(shown))])
        for each in shown
    ]
    more = len(changes) - len(shown)
    return " ".join([*sentences, *[f"And {more} more."] * bool(more)])


def _excerpt(paths: Paths, path: str, change: Change, room: int) -> Iterator[str]:
    lines = diff_lines(paths, path, change, 10 * _LONGEST_IN_AN_ALERT)
    changed = [line for line in lines if line[:1] in "+-(" and line[1:].strip()]
    # If not all fit, the added lines matter most: they are what the agent will obey.
    is_long = sum(len(line) + 3 for line in changed) > room
    for at, line in enumerate(sorted(changed, key=lambda line: is_long and line[0] != "+")):
        if (room := room - len(_ticked(line)) - 1) < 0 and at:
            yield f"(More lines: at least {len(changed) - at}.)"
            return
        yield _ticked(line)


def _ticked(text: str) -> str:
    line = printable(text.replace("\n", " ").replace("`", "'"))
    return f"`{line[:_LONGEST_LINE]}{'…' * (len(line) > _LONGEST_LINE)}`"

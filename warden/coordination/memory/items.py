"""A memory item and its file: a header of `key: JSON` lines, which is also YAML, and then the claim."""

import contextlib
import dataclasses
import hashlib
import json
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from warden.base.errors import WardenError
from warden.coordination import directory

FOLDER = "memory"

_VERSION = 1
_PATIENCE_SECONDS = 20.0


class Kind(StrEnum):
    """Each kind has a folder of its name."""

    DECISION = "decision"
    PREFERENCE = "preference"
    OPEN_LOOP = "open-loop"
    CONFIG = "config"
    FACT = "fact"
    LESSON = "lesson"


@dataclass(frozen=True)
class Receipt:
    entry: str
    quote: str
    run: str = ""
    at: int = 0  # where the entry was found last: a hint, so that a check need not read the whole log


@dataclass(frozen=True)
class Item:
    id: str
    kind: str
    workstream: str
    claim: str
    created: str = ""
    receipts: tuple[Receipt, ...] = ()
    name: str = ""  # of items of one kind, workstream and name, the newest stands
    verified: str = ""
    retired: str = ""
    problem: str = ""  # why its file cannot be read


def id_for(kind: str, workstream: str, claim: str, receipts: tuple[Receipt, ...]) -> str:
    """The same claim on the same grounds is the same item, however often it is proposed."""
    grounds = json.dumps([kind, workstream, claim, [receipt.entry for receipt in receipts]])
    return hashlib.sha256(grounds.encode()).hexdigest()[:12]


def locked(root: Path) -> contextlib.AbstractContextManager[None]:
    """Held to change items, and to prune what they might cite."""
    return directory.locked(root, FOLDER, _PATIENCE_SECONDS)


def files(root: Path) -> list[Path]:
    found = (each for kind in Kind for each in directory.listing(root, FOLDER, kind))
    return sorted(Path(each.path) for each in found if each.name.endswith(".md") and each.is_file())


def load_all(root: Path) -> list[Item]:
    directory.check_format(root)
    return [_load(file) for file in files(root)]


def load(root: Path, id: str) -> Item:
    directory.check_format(root)
    for file in files(root):
        if file.stem == id:
            return _load(file)
    raise WardenError(f"There is no memory item {id}. `warden memory list --all` shows them all.")


def file_of(root: Path, item: Item) -> Path:
    return directory.inside(root, FOLDER, item.kind, f"{item.id}.md")


def save(root: Path, item: Item) -> None:
    if item.problem:
        raise WardenError(f"{item.problem} It was left as it is. Correct it, or delete it.")
    fields = {"version": _VERSION, **dataclasses.asdict(item)}
    in_header = [key for key in fields if key not in ("id", "kind", "claim", "problem")]
    header = "".join(f"{key}: {json.dumps(fields[key], ensure_ascii=False)}\n" for key in in_header)
    text = f"---\n{header}---\n{item.claim}\n"
    directory.write(root, file_of(root, item), text.encode(errors="backslashreplace"))


def _load(file: Path) -> Item:
    id, kind = file.stem, file.parent.name
    try:
        header, claim = file.read_text("utf-8-sig").removeprefix("---\n").split("\n---\n", 1)
        fields = {
            key: json.loads(value) for key, value in (line.split(":", 1) for line in header.split("\n"))
        }
        if fields.pop("version") > _VERSION:
            return Item(id, kind, "", "", problem=f"{file} was written by a newer warden.")
        receipts = tuple(
            Receipt(str(each["entry"]), str(each["quote"]), str(each["run"]), abs(int(each["at"])))
            for each in fields.pop("receipts")
        )
        item = Item(
            id, kind, claim=claim.strip(), receipts=receipts, **{k: str(v) for k, v in fields.items()}
        )
        datetime.fromisoformat(item.verified or item.created)
    except (OSError, ValueError, TypeError, KeyError, RecursionError):
        return Item(id, kind, "", "", problem=f"{file} is damaged.")
    return item

"""The rule that a user's own file holds no off switch."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from standing_orders import Document, Finding
from standing_orders.document import JsonPath, show_path

REMEDY = "To turn hooks off for a while, run `warden pause 30m` first."


@dataclass(frozen=True)
class NoOffSwitch:
    find: Callable[[dict[str, Any]], Sequence[JsonPath]]  # in the order in which they stand

    def check(self, document: Document) -> Iterator[Finding]:
        for path in self.find(document.value):
            yield Finding("off-switch", f"{show_path(path)} turns warden's hooks off.", REMEDY)

    def mend(self, document: Document) -> Document:
        for path in reversed(self.find(document.value)):
            document = document.remove(path)
        return document

"""The rule that keeps warden's part of OpenClaw's config."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from standing_orders import Document, Finding
from standing_orders.document import JsonPath
from warden.base.paths import Paths
from warden.harnesses.former_entries import KeepsFormer
from warden.harnesses.openclaw import config_faults, homes
from warden.harnesses.openclaw.config_faults import ENTRY_KEYS, LOAD_KEYS, Fault, list_items, names_the_plugin
from warden.harnesses.openclaw.homes import is_load_path
from warden.harnesses.openclaw.includes import Config

_REMEDIES = {"off-switch": "To turn the guards off for a while, run `warden pause 30m` first."}


@dataclass
class OwnEntries(KeepsFormer):
    """The rule for one of the config's files: it mends the faults that lie in that file."""

    root: Path
    file: Path
    paths: Paths
    home: Path
    last_good: Callable[[], Document | None]

    def check(self, document: Document) -> list[Finding]:
        wrong = self._faults(document, self._load_path(self._listed(document)))
        found = dict.fromkeys((fault.cause, fault.detail) for fault in wrong)
        return [Finding(cause, detail, _REMEDIES.get(cause, "")) for cause, detail in found]

    def mend(self, document: Document) -> Document:
        # After a wipe the file gets the form back that it had.
        load_path = self._load_path(self._listed(document) or self._listed(self.last_good()))
        while fault := next(self._faults(document, load_path), None):
            if fault.put is None:
                edited = document.remove(fault.path)
            else:
                edited = (document.append if fault.appends else document.set)(fault.path, fault.put)
            # An edit that leaves its fault standing would be made for ever.
            if fault.put is not None and fault in self._faults(edited, load_path):
                return document
            document = edited
        return document

    def unwire(self, document: Document) -> Document:
        config = self._config(document)
        ours: list[tuple[Path, JsonPath]] = [(file, keys) for file, keys, _ in config.spots(ENTRY_KEYS)]
        ours += [(file, path) for file, path, item in list_items(config, LOAD_KEYS) if is_load_path(item)]
        # OpenClaw adds the id to an allow list by itself. An empty list would allow every plugin.
        allowed = list(list_items(config, ("plugins", "allow")))
        if not all(names_the_plugin(item) for *_, item in allowed):
            ours += [(file, path) for file, path, item in allowed if names_the_plugin(item)]
        for file, path in reversed(ours):
            if file == self.file and path:
                document = document.remove(path)
        return document

    def _config(self, document: Document) -> Config:
        return Config(self.root, {self.file: document.value})

    def _listed(self, document: Document | None) -> list[str]:
        items = list_items(self._config(document), LOAD_KEYS) if document else ()
        return [item for *_, item in items if is_load_path(item)]

    def _load_path(self, listed: list[str]) -> str:
        return homes.load_path(self.paths, self.home, listed if self.keeps_former else ())

    def _faults(self, document: Document, load_path: str) -> Iterator[Fault]:
        found = config_faults.find(self._config(document), load_path)
        return (fault for fault in found if fault.file == self.file and fault.path)

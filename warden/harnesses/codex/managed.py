"""Codex's hooks for every account: in requirements.toml, which has other owners too."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from standing_orders import Document, Finding, ParseError, Rule
from standing_orders.toml_document import TomlDocument
from standing_orders.toml_syntax import spell
from warden.base.paths import Paths
from warden.harnesses import settings_text
from warden.harnesses.codex import switches
from warden.harnesses.codex.descriptor import FEATURES, HARNESS, MANAGED_ONLY
from warden.harnesses.hook_table_format import HookTableFormat
from warden.harnesses.managed_wiring import ManagedWiring, RootsFile
from warden.harnesses.own_entries import OwnEntriesRule
from warden.launcher.script import mentions_launcher

_PIN = ("features", FEATURES[0])
_ORIGINAL = "before-install"


class _Requirements(HookTableFormat):
    def parse(self, data: bytes) -> Document:
        return TomlDocument.parse(data)

    def blank(self) -> Document:
        return self.parse(b"")


class _SharedFile(RootsFile):
    def record_loss(self, found: Document, lapsed_since: float | None = None) -> None:
        """A version that another owner has laid down, with its own `hooks =`, is the one to give back."""
        super().record_loss(found, lapsed_since)
        if found.value and not mentions_launcher(found.data.decode(errors="replace")):
            self.history.save_copy(_ORIGINAL, found.data)


class _Pin:
    def check(self, document: Document) -> Iterator[Finding]:
        if document.get(_PIN) is not True:
            yield Finding("unpinned", "features.hooks is not true, so an account can turn every hook off.")

    def mend(self, document: Document) -> Document:
        return document.set(_PIN, True)


class _Sections(OwnEntriesRule):
    """Each entry is a `[[hooks.EVENT]]` section. After an inline list, nobody else could add one."""

    def mend(self, document: Document) -> Document:
        for event, handler in self.handlers.items():
            if document.get(["hooks", event]) is None:
                data = document.data
                gap = "" if not data else "\n" if data.endswith(b"\n") else "\n\n"
                section = f"{gap}[[hooks.{event}]]\nhooks = {spell([handler])}\n"
                section = section.replace("\n", "\r\n") if b"\r\n" in data else section
                with contextlib.suppress(ParseError):  # `hooks` is an inline table
                    document = TomlDocument.parse(data + section.encode())
        return super().mend(document)


class ManagedCodex(ManagedWiring):
    harness, hooks_format, file_kind = HARNESS, _Requirements, _SharedFile

    @classmethod
    def hooks_file(cls, paths: Paths) -> Path:
        return switches.system_files(paths)[-1]

    def entries(self) -> OwnEntriesRule:
        return _Sections(super().entries().handlers)

    def rules(self) -> list[Rule]:
        return [_Pin(), self.own]

    def unwire(self, document: Document) -> Document:
        """The pin goes back to what the file's other owners last had."""
        history, document = self.hooks.history, self.own.unwire(document)
        if not history.notes().get("installed") or document.get(_PIN) is not True:
            return document
        before = TomlDocument.parse(history.copy(_ORIGINAL) or b"").get(_PIN)
        return document.remove(_PIN) if before is None else document.set(_PIN, before)

    def limits(self) -> list[str]:
        found = [
            "Codex starts each hook through bash with the user's environment, so a script that BASH_ENV "
            "names can answer in warden's place."
        ]
        if settings_text.read(self.hooks.path, TomlDocument).get(MANAGED_ONLY) is not True:
            found.append(
                self.rewriting(f"`{MANAGED_ONLY} = true` at the top of {self.hooks.path} ends that.")
            )
        return found


WIRING = ManagedCodex

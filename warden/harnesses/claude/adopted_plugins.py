"""The rule that an adopted plugin stays listed in `enabledPlugins`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from standing_orders import Document, Finding
from standing_orders.document import lookup
from warden.harnesses import settings_text
from warden.state.installation import AdoptedHook

_ENABLED = "enabledPlugins"


@dataclass(frozen=True)
class AdoptedPlugins:
    """`false` there is someone's decision, and so is an uninstall. Only a dropped entry is a loss."""

    claude_home: Path
    adopted: Sequence[AdoptedHook]

    def check(self, document: Document) -> Iterator[Finding]:
        for name in self._dropped(document):
            remedy = f"To be rid of that plugin, first run `warden disown {name}`."
            yield Finding("adopted-plugin", f"The adopted plugin {name} is missing from {_ENABLED}.", remedy)

    def mend(self, document: Document) -> Document:
        for name in self._dropped(document):
            document = document.set([_ENABLED, name], True)
        return document

    def _dropped(self, document: Document) -> list[str]:
        names = dict.fromkeys(hook.origin for hook in self.adopted if hook.keeps_enabled)
        dropped = [name for name in names if document.get([_ENABLED, name]) is None]
        installed = settings_text.read(self.claude_home / "plugins/installed_plugins.json") if dropped else {}
        return [name for name in dropped if lookup(installed, ["plugins", name])]

"""The rule that an adopted plugin stays listed in `enabledPlugins`."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from standing_orders import Document, Finding
from standing_orders.document import lookup
from standing_orders.files import last_change
from warden.harnesses import settings_text
from warden.harnesses.hook_table import own_entries, runs_launcher
from warden.state.installation import AdoptedHook

DROPPED_PLUGIN = "adopted-plugin"

_ENABLED = "enabledPlugins"
_UNINSTALL_SECONDS = 0.5  # a running Claude Code takes a second to see the change


@dataclass(frozen=True)
class AdoptedPlugins:
    """`false` there is someone's decision, and so is an uninstall. Only a dropped entry is a loss."""

    claude_home: Path
    adopted: Sequence[AdoptedHook]

    def check(self, document: Document) -> Iterator[Finding]:
        for name in self._dropped(document):
            remedy = f"To be rid of that plugin, first run `warden disown {name}`."
            detail = f"The adopted plugin {name} is missing from {_ENABLED}."
            yield Finding(DROPPED_PLUGIN, detail, remedy, wait=self._time_to_uninstall(document))

    def mend(self, document: Document) -> Document:
        for name in self._dropped(document):
            document = document.set([_ENABLED, name], True)
        return document

    def _time_to_uninstall(self, document: Document) -> float:
        """Claude Code takes the entry out first, and the plugin's record after. A wipe is no uninstall."""
        if not own_entries(document.value, runs_launcher):
            return 0.0
        left = _UNINSTALL_SECONDS - (time.time() - last_change(self.claude_home / "settings.json"))
        return left if 0 < left <= _UNINSTALL_SECONDS else 0.0

    def _dropped(self, document: Document) -> list[str]:
        names = dict.fromkeys(hook.origin for hook in self.adopted if hook.keeps_enabled)
        dropped = [name for name in names if document.get([_ENABLED, name]) is None]
        installed = settings_text.read(self.claude_home / "plugins/installed_plugins.json") if dropped else {}
        return [name for name in dropped if lookup(installed, ["plugins", name])]

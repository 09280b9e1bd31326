"""warden's entry in config.yaml."""

from collections.abc import Iterator
from typing import Any

from standing_orders import Document, Finding, SettingsFormat
from standing_orders.document import JsonPath
from standing_orders.yaml_document import YamlDocument
from warden.harnesses.hermes.program import PLUGIN
from warden.harnesses.hermes.switches import DISABLED, ENABLED, lists_plugin


class HermesSettings(SettingsFormat):
    def parse(self, data: bytes) -> Document:
        return YamlDocument.parse(data)

    def blank(self) -> Document:
        return YamlDocument("")

    def theirs(self, document: Document) -> dict[str, Any]:
        settings = dict(document.value)
        if lists_plugin(document.get(ENABLED)):
            plugins = settings["plugins"] = dict(settings["plugins"])
            plugins["enabled"] = [name for name in plugins["enabled"] if name != PLUGIN]
            if not plugins["enabled"]:
                del plugins["enabled"]
            if not plugins:
                del settings["plugins"]
        return settings

    def indivisible(self, path: JsonPath) -> bool:
        # One provider's address with another's key would send that key to a stranger.
        return tuple(path) == ("model",)


class PluginEnabled:
    def check(self, document: Document) -> Iterator[Finding]:
        count = len(_positions(document, ENABLED))
        if count != 1:
            trouble = "more than once in" if count else "missing from"
            yield Finding("unwired", f"{PLUGIN} is {trouble} plugins.enabled.")
        if _positions(document, DISABLED):
            remedy = "To turn warden off for a while, run `warden pause 30m` first."
            yield Finding("off-switch", f"plugins.disabled lists {PLUGIN}.", remedy)

    def mend(self, document: Document) -> Document:
        document = _without(_without(document, DISABLED), ENABLED, keep=1)
        return document if _positions(document, ENABLED) else document.append(ENABLED, PLUGIN)


def unwire(document: Document) -> Document:
    return _without(document, ENABLED)


def _positions(document: Document, path: JsonPath) -> list[int]:
    names = document.get(path)
    return [index for index, name in enumerate(names) if name == PLUGIN] if isinstance(names, list) else []


def _without(document: Document, path: JsonPath, keep: int = 0) -> Document:
    for index in reversed(_positions(document, path)[keep:]):
        document = document.remove([*path, index])
    return document

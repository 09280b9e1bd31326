"""The plugin as an immutable release behind a `current` link: checked by hash, and restored."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import rollback
from rollback import durable
from rollback.links import read_link
from standing_orders import Finding, Order, order
from standing_orders.files import read_bytes
from standing_orders.rules import NO_FOLDER_SECONDS
from standing_orders.stillness import Stillness
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.harnesses.javascript import client
from warden.harnesses.openclaw import homes

ROUTE = "/warden/plugin"
PROOF_PREFIX = "warden plugin "

_SOURCE = Path(__file__).with_name("plugin")
_SHIPPED = ("package.json", "openclaw.plugin.json", "index.js", "memory.js", "command.js")
_GENERATED = "installed.js"


class PluginRelease:
    def __init__(self, paths: Paths, home: Path) -> None:
        self._paths, self._home, self._name = paths, home, homes.release_name(home)
        self._store = rollback.Store(homes.store_folder(paths))
        self.link = self._store.release_link(self._name)
        self._alias = homes.plugin_link(paths, home)  # the config names this one
        self._alias_target = os.path.relpath(self.link, self._alias.parent)

    def proof(self) -> str:
        """The body of the route of a gateway that runs this very code."""
        return self._build()[1]

    def order(self, id: str) -> Order:
        folder = Stillness(self.link.parent)

        def heal() -> None:
            if not self.link.exists():
                folder.wait_for(NO_FOLDER_SECONDS)  # it may be being removed or replaced
            folder.reset()
            self.put_in_place()

        files = [self.link / name for name in (*_SHIPPED, client.NAME, _GENERATED)]
        return order(
            id, self.findings, heal, watch=[self.link, self._alias, *files], holds="Its files are intact."
        )

    def findings(self) -> Iterator[Finding]:
        if problems := self._damage():
            yield Finding("own-file", f"{'; '.join(problems)}.")
        elif not self._is_current():
            yield Finding("outdated", f"{self.link} is the plugin of another version of warden.")
        elif read_link(self._alias) != self._alias_target:
            yield Finding("own-file", f"{self._alias} does not lead to the plugin.")

    def put_in_place(self) -> None:
        try:
            if self._damage():
                self._restore()
            if self._damage() or not self._is_current():
                self._publish()
        except rollback.RollbackError as error:
            raise WardenError(f"Could not put the OpenClaw plugin in place: {error}") from error
        if read_link(self._alias) != self._alias_target:
            durable.remove_tree(self._alias)
            durable.write_link(self._alias, self._alias_target)

    def take_away(self) -> None:
        durable.remove_tree(self._alias)
        for area in (self._store.releases, self._store.pristine):
            durable.remove_tree(area / self._name)
        if not self._store.live_releases():
            durable.remove_tree(self._store.folder)

    def _damage(self) -> list[str]:
        if self._name not in (release.name for release in self._store.live_releases()):
            return [f"{self.link} is missing"]
        return rollback.verify_release(self._store, self._name)

    def _is_current(self) -> bool:
        return all(read_bytes(self.link / name) == data for name, data in self._build()[0].items())

    def _restore(self) -> None:
        self._store.recover(retry=True)
        try:
            rollback.restore_release(self._store, self._name)
        except (rollback.Refused, rollback.Damaged):
            self.take_away()  # there is no sound copy, but the package can make it anew

    def _publish(self) -> None:
        with tempfile.TemporaryDirectory() as source:
            for name, data in self._build()[0].items():
                durable.write(Path(source, name), data)
            report = rollback.publish_release(self._store, self._name, Path(source))
        if not report.ok:
            raise WardenError(f"Could not put the OpenClaw plugin in place. {report}")
        rollback.prune(self._store)

    def _build(self) -> tuple[dict[str, bytes], str]:
        """The release's files, and its proof. OpenClaw runs a copy of them, so every path is written out."""
        paths = self._paths
        files = {name: (_SOURCE / name).read_bytes() for name in _SHIPPED}
        files[client.NAME] = client.source(client.NAME).encode()
        installed = {
            **client.settings("openclaw", paths, str),
            "link": "/",  # this plugin lies in the state folder, so warden is installed wherever it runs
            "environment": {"HOME": str(paths.home), "PATH": os.defpath},
            "route": ROUTE,
            "wiredHome": str(self._home),
        }
        digest = hashlib.sha256(b"\0".join([*files.values(), json.dumps(installed).encode()]))
        proof = PROOF_PREFIX + digest.hexdigest()[:16]
        text = f"export default {json.dumps({**installed, 'proof': proof}, indent=2)};\n"
        return {**files, _GENERATED: text.encode()}, proof

"""Whether the running gateway has the current plugin. Its health checks pass without it."""

import contextlib
import json
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

from rollback import process_runner
from rollback.links import real_path
from standing_orders import CannotHeal, Finding, NotYet, Order, order
from standing_orders.files import read_bytes, signature
from warden.base.paths import Paths
from warden.harnesses.openclaw.config_faults import PLUGIN_ID
from warden.harnesses.openclaw.includes import Config
from warden.harnesses.openclaw.plugin_release import PROOF_PREFIX, ROUTE, PluginRelease
from warden.state.installation import Installation

_EVERY_SECONDS = 5.0
_PROOF_HOLDS_SECONDS = 30.0
_UPTAKE_SECONDS = 10.0  # OpenClaw takes up a changed config by itself within about 7 s
_STARTING_SECONDS = 180.0
_REQUEST_SECONDS = 3.0
_RELOAD_SECONDS = 120.0
_LOOPBACK = {"127.0.0.1": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::1": "::1", "::": "::1"}
_REMEDY = f"Run `openclaw plugins reload {PLUGIN_ID}`, or restart the gateway. Its log says what went wrong."


class _Running(NamedTuple):
    process: psutil.Process
    port: int | None  # from its lock; otherwise its config says
    state_dir: Path


class Gateway:
    def __init__(
        self, paths: Paths, root: Path, release: PluginRelease, program: str | None, wired: Callable[[], bool]
    ) -> None:
        self._paths, self._root, self._release, self._program = paths, root, release, program
        self._wired = wired
        self._state_dirs = list(dict.fromkeys([root.parent, paths.home / ".openclaw"]))
        self._proven: tuple[object, float] = (None, 0.0)  # in which circumstances, and until when
        self._reloaded: object = None

    def order(self, id: str) -> Order:
        watched = [self._root, self._release.link]
        return order(
            id,
            self.check,
            self.heal,
            watch=watched,
            every=_EVERY_SECONDS,
            slow=True,
            holds="No running gateway is known to lack the current plugin.",
        )

    def check(self) -> Iterator[Finding]:
        with contextlib.suppress(psutil.NoSuchProcess, SystemError):
            if not (running := self._running()):
                return
            circumstances = self._circumstances(running)
            if self._proven[0] == circumstances and time.monotonic() < self._proven[1]:
                return
            found = list(self._examine(running))
            if not found and not self._is_settling():
                self._proven = circumstances, time.monotonic() + _PROOF_HOLDS_SECONDS
            yield from (each for each in found if each.cause != "starting")

    def heal(self) -> None:
        """One reload for each state of affairs: if that does not help, another will not."""
        if not (running := self._running()):
            return
        if not self._wired():
            raise CannotHeal("A reload cannot help until the plugin and its config are in place.")
        if self._is_settling():
            raise NotYet(1.0)
        if self._program is None:
            raise CannotHeal("warden cannot reload it, as `openclaw` was not on the PATH at install.")
        if self._reloaded == (circumstances := self._circumstances(running)):
            raise CannotHeal("Reloading it did not help.")
        self._reloaded = circumstances
        installation = Installation.load(self._paths)
        environment = {
            **self._paths.environment(),
            "PATH": installation.search_path if installation else os.defpath,
            "OPENCLAW_STATE_DIR": str(running.state_dir),
            "OPENCLAW_CONFIG_PATH": str(self._root),
            "OPENCLAW_GATEWAY_PORT": str(self._port(running, Config(self._root))),
        }
        # What it prints may quote the config, and so stays out of the alert.
        command = [self._program, "plugins", "reload", PLUGIN_ID]
        if process_runner.run(command, environment, _RELOAD_SECONDS).status != 0:
            raise CannotHeal("Reloading it failed.")

    def _examine(self, running: _Running) -> Iterator[Finding]:
        config, who = Config(self._root), f"The gateway (process {running.process.pid})"
        body = self._get(running, config, ROUTE)
        if body == self._release.proof():
            return
        if body and body.startswith(PROOF_PREFIX):
            yield Finding("old-plugin", f"{who} runs an older version of warden's plugin.", _REMEDY)
        elif time.time() - running.process.create_time() < _STARTING_SECONDS and (
            body is None or self._get(running, config, "/readyz") is None
        ):
            yield Finding("starting", f"{who} is starting.")
        elif body is None:
            detail = f"{who} does not answer on loopback, so it is not proven to have warden's plugin."
            yield Finding("unproven", detail, warning=True)
        elif self._is_settling():
            yield Finding("uptake", f"{who} has yet to load warden's plugin. That takes it a few seconds.")
        else:
            detail = (
                f"Restart needed: {who.lower()} runs without warden's plugin, so its tools are unguarded."
            )
            yield Finding("no-plugin", detail, _REMEDY)

    def _get(self, running: _Running, config: Config, path: str) -> str | None:
        """The start of the body, or None if it is not serving. Only that very process is ever asked."""
        import http.client  # these two are slow to load, and needed only while a gateway runs
        import ssl

        port = self._port(running, config)
        try:
            connections = running.process.net_connections("tcp")
        except psutil.NoSuchProcess:
            raise
        except Exception:  # psutil's errors are of many kinds, and none shows that the plugin is missing
            return None
        hosts = [
            _LOOPBACK[each.laddr.ip]
            for each in connections
            if each.status == psutil.CONN_LISTEN and each.laddr.port == port and each.laddr.ip in _LOOPBACK
        ]
        if not hosts:
            return None
        connection = http.client.HTTPConnection(hosts[0], port, _REQUEST_SECONDS)
        if config.get(("gateway", "tls", "enabled")) is True:
            # Its certificate is self-signed as a rule, and the listener is known by its process.
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            connection = http.client.HTTPSConnection(
                hosts[0], port, timeout=_REQUEST_SECONDS, context=context
            )
        with contextlib.suppress(OSError, http.client.HTTPException), contextlib.closing(connection):
            connection.request("GET", path)
            response = connection.getresponse()
            return None if response.status == 503 else response.read(200).decode(errors="replace")
        return None

    def _port(self, running: _Running, config: Config) -> int | None:
        port = running.port or config.get(("gateway", "port"))
        return port if isinstance(port, int) else None

    def _running(self) -> _Running | None:
        """The gateway of this config, by the lock that it holds in its state folder."""
        for state_dir in self._state_dirs:
            lock = state_dir / "tmp" / f"openclaw-{os.getuid()}" / "gateway.state.lock"
            with contextlib.suppress(OSError, ValueError, LookupError, TypeError, SystemError, psutil.Error):
                holder = json.loads(read_bytes(lock) or b"{}")
                process = psutil.Process(holder["pid"])
                if (
                    holder.get("role", "gateway") == "gateway"
                    and real_path(holder["configPath"]) == real_path(self._root)
                    and "openclaw" in " ".join(process.cmdline())  # not a stranger with a dead one's id
                ):
                    return _Running(process, holder.get("port"), state_dir)
        return None

    def _circumstances(self, running: _Running) -> object:
        return running.process.pid, signature(self._root), signature(self._release.link)

    def _is_settling(self) -> bool:
        try:
            return 0 <= time.time() - self._root.stat().st_mtime < _UPTAKE_SECONDS
        except OSError:
            return False

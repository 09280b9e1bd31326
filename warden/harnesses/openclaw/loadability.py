"""What keeps a wired plugin from guarding, and which back ends it covers only in part."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

from rollback.links import real_path
from standing_orders import Finding
from standing_orders.document import lookup, show_path
from standing_orders.files import read_bytes
from warden.harnesses.openclaw import schema
from warden.harnesses.openclaw.includes import Config

_BUILT_IN = ("openclaw", "pi", "auto")
_COVERAGE = {
    "claude-cli": "MCP calls there can skip the plugin. warden's Claude Code hooks may see them",
    "codex": "only the tools that Codex relays reach the plugin, and no prompt can be refused",
    "copilot": "only OpenClaw's own tools reach the plugin, and no prompt can be refused",
    "acp": "that agent runs its own tools, which never reach the plugin",
}
_UNKNOWN_COVERAGE = "tools that it runs by itself may never reach the plugin"
_CLI_MODEL = re.compile(r"([\w-]+-cli)/")
_REJECTED = "A running gateway ignores the config until that is mended, and a new one does not start."


def findings(root: Path, program: Path | None) -> Iterator[Finding]:
    config, version = Config(root), _version(program)
    back_ends = dict(_back_ends(config))
    for file, problem in config.problems.items():
        if file != root or problem.startswith(("has", "includes")):  # the first rung reports the rest
            yield Finding("include", f"{file}, a part of OpenClaw's config, {problem}.", _REJECTED)
    for reason in schema.wrong_types(config):
        yield Finding("rejected", f"OpenClaw rejects its config: {reason}", _REJECTED)
    for reason in schema.unknown_keys(config):
        # Another version has other keys.
        detail = f"OpenClaw {schema.VERSION} rejects this config: {reason}"
        remedy = "`openclaw config validate` checks it, and `openclaw doctor --fix` moves old keys."
        yield Finding("unknown-key", detail, remedy, warning=version != schema.VERSION)
    if version and _numbers(version) < _numbers(schema.VERSION):
        detail = f"OpenClaw {version} is older than {schema.VERSION}, for which the plugin is made."
        yield Finding("old-version", detail, "Run `openclaw config validate`, or update it.", warning=True)
    if config.get(("gateway", "reload", "mode")) == "off":
        detail = f"{root}: gateway.reload.mode is off, so a heal takes effect only after a plugin reload."
        yield Finding("no-reload", detail, warning=True)
    for name, where in back_ends.items():
        detail = f"{where} selects the {name} back end: {_COVERAGE.get(name, _UNKNOWN_COVERAGE)}."
        yield Finding(f"back-end-{name}", detail, warning=True)


def files(root: Path) -> list[Path]:
    config = Config(root)
    list(config.read_everything())
    return config.files()


def _back_ends(config: Config) -> Iterator[tuple[str, str]]:
    """Each back end that runs tools outside OpenClaw, with a setting that selects it."""
    for file, keys, settings in config.read_everything():
        names = [lookup(settings, ["agentRuntime", "id"])]
        if lookup(settings, ["runtime", "type"]) == "acp":
            names.append("acp")
        model = lookup(settings, ["model", "primary"], settings.get("model"))
        if isinstance(model, str) and (provider := _CLI_MODEL.match(model)):
            names.append(provider[1])
        for name in names:
            if isinstance(name, str) and name not in _BUILT_IN:
                yield name, f"{file}: {show_path(keys) or 'the top level'}"


def _version(program: Path | None) -> str | None:
    """From its package, as starting the program takes seconds."""
    if program is not None:
        with contextlib.suppress(OSError, ValueError):
            package = json.loads(read_bytes(Path(real_path(program)).with_name("package.json")) or b"")
            if lookup(package, ["name"]) == "openclaw":
                return str(package.get("version"))
    return None


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]

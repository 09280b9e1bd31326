"""What keeps a wired plugin from guarding, and which back ends it covers only in part."""

import re
from collections.abc import Iterator
from pathlib import Path

from standing_orders import Finding
from standing_orders.document import lookup, show_path
from warden.harnesses import versions
from warden.harnesses.openclaw import validation
from warden.harnesses.openclaw.includes import Config
from warden.harnesses.openclaw.validation import TESTED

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
    config, version = Config(root), versions.installed(program, "openclaw")
    back_ends = dict(_back_ends(config))
    for file, problem in config.problems.items():
        if file != root or problem.startswith(("has", "includes")):  # the step "present" reports the rest
            yield Finding("include", f"{file}, a part of OpenClaw's config, {problem}.", _REJECTED)
    for reason in validation.wrong_types(config):
        if versions.certain([reason], version, TESTED):
            yield Finding("rejected", f"OpenClaw rejects its config: {reason}", _REJECTED)
        else:
            yield versions.doubt("OpenClaw", version, TESTED, "its config", reason)
    for reason in validation.unknown_keys(config):
        remedy = "`openclaw config validate` checks it, and `openclaw doctor --fix` moves old keys."
        if version and version <= TESTED:  # an older one has other keys
            detail = f"OpenClaw {validation.VERSION} rejects this config: {reason}"
            yield Finding("unknown-key", detail, remedy, warning=version != TESTED)
        else:
            detail = versions.doubt("OpenClaw", version, TESTED, "its config", reason).detail
            yield Finding("unknown-key", detail, remedy, warning=True)
    if version and version < TESTED:
        shown = versions.dotted(version)
        detail = f"OpenClaw {shown} is older than {validation.VERSION}, for which the plugin is made."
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

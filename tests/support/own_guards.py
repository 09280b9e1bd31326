"""A user's own guards, in the home, in a project and in a plugin."""

import json
from pathlib import Path

from tests.support import cli
from warden.base.paths import Paths
from warden.harnesses import settings_text
from warden.inventory.survey import Survey
from warden.state import seen
from warden.state.situation import Situation

SOUND = "if grep -q precious; then echo Blocked >&2; exit 2; fi"


def script(path, text=SOUND):
    cli.write_settings(f"#!/bin/sh\n{text}\n", path)
    path.chmod(0o755)
    return path


def table(command, matcher="Bash", event="PreToolUse", **options):
    handler = {"type": "command", "command": str(command), **options}
    return {"hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}}


def project(name="project", **more):
    """One that a call came from, with a sound guard. Returns its settings file."""
    root = Path.home() / name
    script(root / ".claude/hooks/guard.sh")
    file = root / ".claude/settings.json"
    cli.write_settings(table('"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh') | more, file)
    seen.record(Paths.from_environment(), "claude", str(root))
    return file


def plugin(name="net", version="1.0"):
    """Installed and enabled, with a sound guard. Returns its root."""
    plugins = Path.home() / ".claude/plugins"
    root = plugins / "cache/market" / name / version
    script(root / "guard.sh")
    cli.write_settings({"name": name}, root / ".claude-plugin/plugin.json")
    hooks = table('"${CLAUDE_PLUGIN_ROOT}"/guard.sh')["hooks"] | table("true", event="PostToolUse")["hooks"]
    cli.write_settings({"hooks": hooks}, root / "hooks/hooks.json")
    installed = [{"scope": "user", "installPath": str(root), "version": version}]
    others = settings_text.read(plugins / "installed_plugins.json").get("plugins", {})
    record = {"version": 2, "plugins": others | {f"{name}@market": installed}}
    cli.write_settings(record, plugins / "installed_plugins.json")
    market = plugins / "marketplaces/market"
    listing = {"name": "market", "owner": {"name": "x"}, "plugins": [{"name": name, "source": f"./{name}"}]}
    cli.write_settings(listing, market / ".claude-plugin/marketplace.json")
    source = {"source": "github", "repo": "example/market"}
    known = {"source": source, "installLocation": str(market), "lastUpdated": "2026-01-01T00:00:00Z"}
    cli.write_settings({"market": known}, plugins / "known_marketplaces.json")
    edit(cli.settings_path(), lambda it: it.setdefault("enabledPlugins", {}).update({f"{name}@market": True}))
    return root


def edit(file, change):
    settings = json.loads(file.read_bytes())
    change(settings)
    cli.write_settings(settings, file)


def look():
    """What stands, as a supervisor would find and remember it."""
    survey = Survey(Situation.load(Paths.from_environment()))
    survey.remember()
    return survey.standing()

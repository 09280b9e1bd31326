from warden.analysis.ledger import Tool, load_ledger
from warden.base.errors import UsageError
from warden.cli.registry import examples
from warden.cli.terminal import AsJson, print_json, say
from warden.state.current import installed_paths


@examples("warden ledger", "warden ledger --json  # with how each tool delivers")
def ledger(as_json: AsJson = False) -> None:
    """Show the tools that warden knows: its catalogue, with your ledger.toml laid over it."""
    paths = installed_paths()
    loaded = load_ledger(paths, store=False)
    tools = sorted(loaded.ledger.tools.values(), key=lambda tool: (tool.kind, tool.id))
    if as_json:
        print_json({"tools": {tool.id: tool.as_json() for tool in tools}})
    else:
        width = max((len(tool.id) for tool in tools), default=0)
        for tool in tools:
            say(f"{tool.id:{width}}  {tool.kind:11}  {_summary(tool)}".rstrip())
        say(f"\nAdd tools and house defaults in {paths.ledger_file}. --json shows how each tool delivers.")
    if loaded.problem:
        raise UsageError(loaded.problem)


def _summary(tool: Tool) -> str:
    notes = {
        f"default for: {', '.join(tool.nouns)}": tool.nouns,
        f"also: {', '.join(tool.aliases)}": tool.aliases,
        "undo is on": tool.undo and tool.undo.enabled,
        "no calls, commands or hosts, so its deliveries cannot be seen": not (
            tool.calls or tool.commands or tool.hosts
        ),
    }
    return "; ".join(note for note, applies in notes.items() if applies)

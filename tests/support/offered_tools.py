"""Whether a harness's descriptor knows each tool that the real program offers its model."""

from warden.harnesses import KNOWN


def assert_tools_are_known(harness, model, unhooked=""):
    """Call it after any run. `unhooked` names the tools that no hook is told of."""
    offered = {name for request in model.requests for name in _names(request.get("tools", ()))}
    assert offered, "the program offered no tool"
    unknown = unknown_among(harness, offered - set(unhooked.split()))
    assert not unknown, f"the descriptor lacks {unknown}"


def unknown_among(harness, names):
    listed = {word.partition("=")[0] for word in " ".join(KNOWN.by_name[harness].tools).split()}
    return sorted(name for name in set(names) - listed if not name.startswith("mcp_"))


def _names(tools):
    """In the wire format of Anthropic, of Gemini, or either of OpenAI's."""
    for tool in tools:
        if "functionDeclarations" in tool:
            yield from _names(tool["functionDeclarations"])
        elif tool.get("type") == "namespace":  # a hook gets both names, run together
            yield from (tool["name"] + name for name in _names(tool["tools"]))
        elif name := tool.get("function", tool).get("name"):  # one without a name runs at the provider
            yield name

"""How a user names tools, in warden.toml and in a guard's `tools`."""

import functools
from collections.abc import Iterable
from fnmatch import fnmatchcase

from warden.model.event import ToolCall


def plain(name: str) -> str:
    return name.lower().replace("-", "_")  # some harnesses turn a server's hyphens into underscores


def names_of(call: ToolCall) -> set[str]:
    """Each name by which config may speak of this tool, in lower case."""
    mcp_name = call.mcp_tool and f"mcp__{call.mcp_server}__{call.mcp_tool}"
    return {plain(name) for name in (call.name, call.kind, mcp_name) if name}


def matches(pattern: str, names: Iterable[str]) -> bool:
    return any(fnmatchcase(plain(name), glob) for name in names for glob in _globs(pattern))


def entries(pattern: str) -> list[str]:
    """People carry `Edit, Write` and `Edit|Write` over from a harness's own settings."""
    return list(filter(None, map(str.strip, pattern.replace("|", ",").split(","))))


@functools.lru_cache(maxsize=1024)
def _globs(pattern: str) -> list[str]:
    """As in a hook's matcher, `mcp__SERVER` is all of that server's tools, and `.*` is any text."""
    globs = [plain(entry).replace(".*", "*") for entry in entries(pattern)]
    servers = [glob.removesuffix("__") for glob in globs if glob.startswith("mcp__")]
    return [*globs, *(f"{server}__*" for server in servers if server.count("__") == 1)]

"""What status and install say of the managed installation: what holds, and what an account can still do."""

from warden import harnesses
from warden.harnesses.installed import wirings
from warden.harnesses.managed_wiring import ManagedWiring
from warden.state.installation import Installation

REMEDY = "An administrator has to run `warden heal`."


def limits(installation: Installation) -> dict[str, str]:
    wired = managed_wirings(installation)
    locked = [each.harness.title for each in wired]
    others = [title for title in harnesses.TITLES.values() if title not in locked]
    return {
        "locked": f"No setting, flag or pause of an account turns off the hooks of {', '.join(locked)}. "
        "They do not bind another build of such a program, or one into which the user preloads a library.",
        **{f"{each.site.id}.limits": " ".join(found) for each in wired if (found := each.limits())},
        "unlocked": f"Not locked: {', '.join(others)}. An account can wire these, and turn them off.",
    }


def managed_wirings(installation: Installation) -> list[ManagedWiring]:
    return [each for each in wirings(installation) if isinstance(each, ManagedWiring)]

"""The note on files whose committed version lacks warden's entries: each checkout takes the guard away."""

import contextlib
from collections.abc import Iterator

from rollback import process_runner
from standing_orders import Finding, ParseError, ShapeError
from standing_orders.deadlines import PATIENCE_SECONDS
from standing_orders.repository import repositories
from standing_orders.time_limit import within
from warden.harnesses.adopted_hooks import AdoptedHooks
from warden.harnesses.base_wiring import WiredFile
from warden.harnesses.installed import wired_files
from warden.orders.file_alerts import COMMIT_THEM
from warden.state.situation import Situation


def notes(situation: Situation) -> Iterator[Finding]:
    files = wired_files(situation.installation).values()
    if lacking := [str(each.file.path) for each in files if _is_lacking(each, situation)]:
        detail = f"The committed version of {', '.join(lacking)} lacks warden's entries."
        yield Finding("uncommitted", detail, COMMIT_THEM, warning=True)


def _is_lacking(wired: WiredFile, situation: Situation) -> bool:
    with contextlib.suppress(OSError, ParseError, ShapeError):  # the file's own order tells of such trouble
        data = within(PATIENCE_SECONDS, wired.file.path, lambda: _committed(wired, situation))
        if data is not None:
            document = wired.file.format.parse(data)
            own = (rule for rule in wired.rules if not isinstance(rule, AdoptedHooks))
            return any(not each.warning for rule in own for each in rule.check(document))
    return False


def _committed(wired: WiredFile, situation: Situation) -> bytes | None:
    environment = {"HOME": str(situation.paths.home), "PATH": situation.require_installation().search_path}
    for repository in repositories(wired.file.path):
        # In the middle of a rebase, HEAD is a version that is passing by.
        if repository.stage() == 0 and not repository.operation():
            command = [*repository.command, "cat-file", "blob", f"HEAD:{repository.name}"]
            finished = process_runner.run(command, environment, PATIENCE_SECONDS)
            if finished.status == 0:
                return finished.output
    return None

"""The step "answers": the very command that is wired denies a canary and passes a harmless call."""

import functools
import json
from collections.abc import Iterator

from rollback import durable, process_runner
from standing_orders import Finding, Order, order
from warden import harnesses
from warden.gate.probe import CANARY_COMMAND, HARMLESS_COMMAND, PROBE_CONVERSATION
from warden.harnesses.base_wiring import Wiring
from warden.harnesses.installed import wirings
from warden.launcher.script import bare_environment
from warden.orders.launcher import REINSTALL, marker_is_the_users
from warden.state.installation import Runtime
from warden.state.situation import Situation

_SECONDS = 15


class _NoAnswer(Exception):
    pass


def orders(situation: Situation) -> Iterator[Order]:
    paths, runtime = situation.paths, situation.require_installation().runtime
    for wiring in wirings(situation.installation):
        yield order(
            f"{wiring.site.id}.answers",
            functools.partial(_check, wiring, runtime),
            functools.partial(durable.remove, paths.fail_open_marker),
            watch=[paths.linked_launcher, paths.client, paths.fail_open_marker, *runtime.essentials()],
            slow=True,
            holds="The wired command denies a canary and passes a harmless call.",
        )


def _check(wiring: Wiring, runtime: Runtime) -> Iterator[Finding]:
    command = wiring.wired_command()
    if command is None:
        yield Finding("skipped", "Not tried, since the hook is not wired.", warning=True)
        return
    try:
        canary, harmless = (_denial(wiring, command, each) for each in (CANARY_COMMAND, HARMLESS_COMMAND))
        if canary is None:
            raise _NoAnswer("let a forbidden call through")
        if harmless is not None:
            raise _NoAnswer(f"refused a harmless call: {harmless}")
    except _NoAnswer as trouble:
        remedy = "Run `warden heal`. If that does not help, reinstall warden and run `warden install`."
        what = str(trouble).rstrip(".")
        if not runtime.is_intact():  # the launcher's finding says why, and a pop-up has little room
            what, remedy = what.partition(":")[0], REINSTALL
        yield Finding("no-answer", f"The wired command {what}.", remedy, healable=False)
        return
    # The user's way out of a broken warden is closed again only now that warden is proven to work.
    if marker_is_the_users(wiring.paths):
        left = f"{wiring.paths.fail_open_marker} was left in place."
        if wiring.paths.is_managed:  # what works for root may still be broken for the other accounts
            remedy = "An administrator has to remove it, once warden works for every account."
            yield Finding("fail-open", f"warden answers, but {left}", remedy, healable=False)
        else:
            yield Finding("fail-open", f"warden works, but {left}")


def _denial(wiring: Wiring, command: list[str], shell_command: str) -> str | None:
    """Only the gate's own answer counts: an exit status of 2 is also what a missing script gives."""
    dialect = harnesses.dialect(wiring.site.harness)
    payload = json.dumps(dialect.shell_call(shell_command, PROBE_CONVERSATION, "/")).encode()
    bare = bare_environment(wiring.paths.home)
    try:
        status, output, errors = process_runner.run(command, bare, _SECONDS, payload)
    except OSError as error:
        raise _NoAnswer(f"could not be started: {error}") from error
    if status is None:
        raise _NoAnswer(f"gave no answer in {_SECONDS} s")
    if status != 0:
        said = errors.decode(errors="replace").strip().splitlines()[-2:]
        raise _NoAnswer(f"exited with status {status}: {' '.join(said)}")
    try:
        return dialect.denial(json.loads(output or b"{}"))
    except (ValueError, AttributeError) as error:
        raise _NoAnswer("printed something that is not a JSON answer") from error

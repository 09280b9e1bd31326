import json
import os
import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from warden.analysis.commands.reader import read_shell
from warden.analysis.ledger import load_ledger
from warden.analysis.quoting import backticked
from warden.base.errors import UsageError
from warden.cli.registry import examples
from warden.cli.terminal import AsJson, print_json, say
from warden.gate.authority.reading import Reading, read_authority
from warden.gate.contract.pins import Pins, Slot, extract_pins
from warden.gate.holds.beginning import begun_by
from warden.guards import live
from warden.guards.rules.matching import Scene
from warden.guards.rules.model import Rule
from warden.guards.rules.ruling import Ruling
from warden.guards.store import store_of
from warden.harnesses import KNOWN
from warden.model.event import Event, Moment, ToolCall
from warden.state.current import current_situation, installed_paths
from warden.state.managed import Account, is_managed_here
from warden.state.situation import Situation

app = typer.Typer(no_args_is_help=True, help="Show what the gates make of something, and why.")

Text = Annotated[str, typer.Argument(help="The text, or `-` to read one JSON string a line from stdin.")]


@app.command()
@examples('warden explain prompt "Send it via PandaDoc, as a PDF"')
def prompt(text: Text, as_json: AsJson = False) -> None:
    """Show a prompt's pins, authority and holds, with the words that fired."""
    ledger, problem = load_ledger(installed_paths(), store=False)
    for number, each in enumerate(_texts(text)):
        pins, reading = extract_pins(each, ledger), read_authority(each)
        if as_json:
            print_json({**pins.values(), "authority": reading.authority}, one_line=True)
            continue
        if number:
            say()
        holds = [
            ("hold", f"{held.act} {held.to}".strip() or held.path, f"begun by: {held.words}")
            for held in begun_by(each)
        ]
        for label, value, why in (*_rows(pins, reading), *holds):
            say(f"{label:10} {value:14} {why}".rstrip())
    if problem:
        raise UsageError(problem)


@app.command()
@examples('warden explain command "git stash && make"')
def command(text: Text, as_json: AsJson = False) -> None:
    """Show whether a shell command reads or writes, and which rules it matches. It is not run."""
    situation = current_situation()
    paths, table, layers = situation.paths, situation.commands, [situation]
    if is_managed_here(paths):
        homes = {each.name: each.home for each in KNOWN}
        layers.append(Account.calling(paths.managed, homes))  # last, as its rule wins over one of that name
    for each in _texts(text):
        found = read_shell(each, os.getcwd(), paths, table, KNOWN.programs)
        call = ToolCall("Bash", {"command": each}, kind="Bash", command=each)
        event = Event("claude", Moment.BEFORE_TOOL, "explain", os.getcwd(), tool=call)
        rules = {rule.id: rule for layer in layers for rule in _matching(layer, event)}.values()
        if as_json:
            matched = [{"id": rule.id, "then": rule.then} for rule in rules]
            print_json({"effect": found.effect, "rules": matched}, one_line=True)
            continue
        say(f"{found.effect:8} {backticked(found.part)} {found.why}")
        for verb, names in (("reads", found.reads), ("changes", found.paths), ("reaches", found.hosts)):
            for name in names:
                say(f"{'':8} {verb} {backticked(name)}")
        for rule in rules:
            say(f"{rule.then:8} by the rule {rule.id}. {rule.say}".rstrip())
    if situation.policy_problem:
        raise UsageError(situation.policy_problem)


def _matching(situation: Situation, event: Event) -> list[Rule]:
    store = store_of(situation.policy_paths)
    releases = [each for each in store.live_releases() if not situation.guard_is_off(each.name)]
    here = live.in_project(situation, releases, Scene(situation, event, event.folder, None).touched)
    ruling = Ruling.of(situation, [live.guard_of(store, release) for release in here], event, event.folder)
    return [match.rule for match in ruling.relaxed(situation.policy.rules).matches]


def _texts(argument: str) -> Iterator[str]:
    if argument != "-":
        yield argument
        return
    for number, line in enumerate(sys.stdin.buffer, 1):
        if not line.strip():
            continue
        try:
            text = json.loads(line)
        except (ValueError, RecursionError):
            text = None
        if not isinstance(text, str):
            raise UsageError(f'Line {number} of the input is not a JSON string. Write it like "this".')
        yield text


def _rows(pins: Pins, reading: Reading) -> Iterator[tuple[str, str, str]]:
    pinned = [pins.pinned(slot) for slot in Slot]
    others = [("also fine", pin) for pin in pins.acceptable if pin not in pinned]
    others += [("ruled out", pin) for pin in pins.ruled_out]
    for label, pin in [*zip(Slot, pinned, strict=True), *others]:
        if pin:
            yield label, pin.value, f"{'named in' if pin.explicit else 'implied by'}: {pin.words}"
        else:
            yield label, "-", ""
    why = f"decided by: {reading.words}" if reading.words else "no ban, question or request was found"
    yield "authority", reading.authority, why + " (this lifts a ban)" * reading.lifts_ban

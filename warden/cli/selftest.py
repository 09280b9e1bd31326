import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from warden.analysis.ledger import load_ledger
from warden.base.errors import UsageError
from warden.cli.registry import examples
from warden.cli.terminal import AsJson, print_json, say
from warden.gate.contract.pins.scoring import score_corpus
from warden.orders.selftest import finding_for
from warden.selftest.runner import run_selftest
from warden.state.current import current_situation, installed_paths

_LEAST_RECALL = 0.8
_SHOWN_CHARACTERS = 200

Corpus = Annotated[
    Path | None,
    typer.Option(help="Score the pin extractor on your own labelled prompts instead.", metavar="FILE"),
]


@examples("warden selftest", "warden selftest --corpus prompts.jsonl")
def selftest(corpus: Corpus = None, as_json: AsJson = False) -> None:
    """Replay whole conversations through each wired harness's own command. No real state is touched."""
    ok = _score(corpus, as_json) if corpus else _replay(as_json)
    raise typer.Exit(0 if ok else 1)


def _replay(as_json: bool) -> bool:
    situation = current_situation()
    result = run_selftest(situation)
    result.save(situation.paths)
    if as_json:
        misses = [dataclasses.asdict(miss) for miss in result.misses]
        print_json({"ok": not misses, "conversations": result.conversations, "misses": misses})
        return not misses
    for miss in result.misses:
        say(f"MISS  {miss}", "red")
    if result.misses and (finding := finding_for(result, situation)).warning:
        say(f"{finding.detail} {finding.remedy}", "yellow")
    else:
        say(f"{result.summary}.", "red" if result.misses else "green")
    return not result.misses


def _score(file: Path, as_json: bool) -> bool:
    ledger, problem = load_ledger(installed_paths(), store=False)
    if problem:
        raise UsageError(f"Nothing was scored. {problem}")
    score = score_corpus(file, ledger)
    ok = score.recall is None or score.recall >= _LEAST_RECALL
    if as_json:
        rates = {"ok": ok, "recall": score.recall, "false_pin_rate": score.false_pin_rate}
        print_json(rates | score._asdict() | {"misses": [miss._asdict() for miss in score.misses]})
        return ok
    for miss in score.misses:
        expected, found = (", ".join(filter(None, pins.values())) or "no pin" for pins in miss[2:])
        say(f"line {miss.line}: expected {expected}, found {found}: {miss.text[:_SHOWN_CHARACTERS]!r}")
    if score.recall is not None:
        say(f"Recall: {score.recall:.0%} ({score.right} of {score.pinned} with a pin are exactly right).")
    if score.false_pin_rate is not None:
        say(f"False pins: {score.false_pin_rate:.0%} ({score.false_pins} of {score.unpinned} with none).")
    if not ok:
        say(
            f'That is below {_LEAST_RECALL:.0%}: add aliases and nouns, or set gates.contract = "observe".',
            "red",
        )
    return ok

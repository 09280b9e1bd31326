"""How a prompt's pins become a contract's terms, and change them in later turns."""

from warden.analysis.language import split_words
from warden.analysis.ledger import Ledger
from warden.coordination.redaction import redact
from warden.gate.contract.model import ANY_MAIL, FORMAT_SLOT, Contract, Status, Term, iso_time_in
from warden.gate.contract.pins import Pin, Pins

LONGEST_WORDS = 300

_ADDING = frozenset({"also", "too", "additionally", "both", "either", "plus"})
_REPLACING = frozenset({"instead", "rather", "actually", "scratch", "forget"})


def amend(
    contract: Contract,
    pins: Pins,
    prose: str,
    ledger: Ledger,
    entry: str,
    lifetime: float,
    *,
    keep_text: bool = True,
) -> None:
    """A new pin replaces those of its kind. With "also" it joins them; with "instead", any tool goes."""
    words = [word.text for word in split_words(prose)]
    adds = not _ADDING.isdisjoint(words) or "as well" in " ".join(words)
    replaces = not (adds or _REPLACING.isdisjoint(words))
    dropped = {pin.value for pin in pins.ruled_out}
    kept = [term for term in contract.terms if term.value not in dropped]
    # "Now send the contract" does not take back "use DocuSign".
    settled = {term.kind for term in kept if term.explicit}
    new = [
        _term(pin, ledger, entry, redact(pin.words, LONGEST_WORDS, prose) if keep_text else "")
        for pin in pins.acceptable
    ]
    new = [
        term
        for term in new
        if term.explicit or not (term.kind in settled or term.value in contract.ruled_out)
    ]

    def gives_way(old: Term) -> bool:
        return any(
            old.value == term.value
            or (old.kind == term.kind and not adds)
            or (replaces and term.explicit and FORMAT_SLOT not in (old.slot, term.slot))
            for term in new
        )

    terms = [*(old for old in kept if not gives_way(old)), *new]
    contract.ruled_out = sorted({*contract.ruled_out, *dropped} - {term.value for term in new})
    contract.approvals = [each for each in contract.approvals if each.call or each.value not in dropped]
    if not terms:
        contract.status = Status.UNPINNED
        return
    if {(term.value, term.name) for term in terms} != {(term.value, term.name) for term in contract.terms}:
        contract.revision += 1
        contract.terms = terms
    for term in contract.terms:  # asked for once more
        if again := next((each for each in new if each.value == term.value), None):
            term.delivered, term.explicit = False, term.explicit or again.explicit
    if new:
        contract.expires = iso_time_in(lifetime)


def _term(pin: Pin, ledger: Ledger, entry: str, words: str) -> Term:
    tool = None if pin.slot == FORMAT_SLOT else ledger.tools[pin.value]
    name, kind = (tool.name, tool.kind) if tool else (pin.value, FORMAT_SLOT)
    return Term(
        pin.slot.value, pin.value, ANY_MAIL if pin.any_mail else name, kind, words, entry, pin.explicit
    )

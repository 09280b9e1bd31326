"""One use of a program: its arguments, sorted by its rule."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from warden.analysis.commands.model import Access, Action
from warden.analysis.commands.table import Names, Rule
from warden.analysis.shell import Arguments, Command, Word, split_arguments

_OPERANDS = {"all": slice(None), "first": slice(1), "second": slice(1, 2), "rest": slice(1, None)}


class Use(NamedTuple):
    command: Command
    rule: Rule  # of the program, or of the subcommand that has been reached
    words: Sequence[Word]  # those that follow it
    arguments: Arguments

    @classmethod
    def of(cls, command: Command, rule: Rule, words: Sequence[Word]) -> "Use":
        words = [word for word in words if word.text not in rule.switches] if rule.switches else words
        in_order = rule.in_order or rule.has_subcommands or rule.runs_after is not None
        return cls(
            command, rule, words, split_arguments(words, rule.valued + rule.outputs, in_order=in_order)
        )

    def pattern_and_files(self) -> tuple[list[Word], list[Word]]:
        """The operands, in two parts. The first is empty if there is no pattern, or an option gives it."""
        operands = self.arguments.operands
        if self.arguments.has(*self.rule.in_place):
            operands = [word for word in operands if word.text]  # BSD's `sed -i ''`
        count = int(bool(self.rule.pattern) and not self.arguments.has(*self.rule.pattern))
        return operands[:count], operands[count:]

    def select(self, places: Names) -> list[Word]:
        """The operands and the options' values that a field of the rule names."""
        files = self.pattern_and_files()[1]
        chosen = [word for place in places if place in _OPERANDS for word in files[_OPERANDS[place]]]
        return chosen + self.arguments.values(*places)

    def accesses(self, words: Iterable[Word], action: Action = Action.WRITE) -> Iterator[Access]:
        return (Access(word, self.command.folder, action) for word in words)

"""Where a command's output ends up, for `shown`: a secret that a program only uses is not shown."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise

from warden.analysis.commands.disk import absolute
from warden.analysis.commands.result import Step
from warden.analysis.shell import Command, Word

_PRINTING = ("echo", "printf")
_SIGNING_IN = ("-H", "--header", "-u", "--user", "--oauth2-bearer")


class Flow:
    """Which steps take the output of which."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._piped = defaultdict[Command, list[Step]](list)
        self._given = defaultdict[Command, list[tuple[Step, bool]]](list)
        for wrapper, step in pairwise(steps):
            if wrapper.command.is_wrapper:  # its output is that of the command which it starts
                self._piped[wrapper.command].append(step)
        for step in (each for each in steps if not each.command.is_wrapper):
            for source in step.command.input.sources:
                self._piped[source].append(step)
            for before, word in pairwise(step.command.words):
                for source in word.sources:
                    self._given[source].append((step, _sends(step, before, word)))

    def shows(self, first: Step, is_excused: Callable[[Step], bool], is_alike: Callable[[str], bool]) -> bool:
        """Output ends unseen in a step that `is_excused`, or in a file that `is_alike` its source."""
        pending, seen = [first], {first.command}
        while pending:
            step = pending.pop()
            command = step.command
            given, further = self._given.get(command, []), self._piped.get(command, [])
            files = [each.target.text for each in command.redirects if each.writes and each.descriptor == 1]
            if step is not first and step.requests and command.input.sources:
                return True
            if any(each != "/dev/null" and not is_alike(absolute(each, command.folder)) for each in files):
                return True
            if any(sends for _, sends in given) or not (files or given or further or step.is_captured):
                return True
            for taker in (*further, *(each for each, _ in given if _prints(each.command, command))):
                if taker.command not in seen and not is_excused(taker):
                    seen.add(taker.command)
                    pending.append(taker)
        return False


def _prints(taker: Command, source: Command) -> bool:
    is_file = any(source in word.sources and word.text.startswith("/dev/fd/") for word in taker.words)
    return taker.program in _PRINTING or is_file  # as in `diff <(sort .env) other`


def _sends(step: Step, before: Word, word: Word) -> bool:
    """A request's headers, and the start of its address, are how a secret is used."""
    is_address = any(request.url == word.text and not request.host.strip("\0") for request in step.requests)
    return bool(step.requests) and before.text not in _SIGNING_IN and not is_address

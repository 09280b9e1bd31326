"""What the reader makes of a whole call."""

from collections.abc import Sequence
from typing import NamedTuple

from warden.analysis.commands.disk import Disk, located
from warden.analysis.commands.model import Access, Action, Effect, Request
from warden.analysis.commands.web import requests_in
from warden.analysis.shell import Command


class Trial(NamedTuple):
    """A `warden publish --into`, or the rollback of one."""

    folder: str
    commands: Sequence[str] = ()  # the shell texts that it runs there
    changes: Sequence[Access] = ()
    doubt: str = ""  # if what it changes cannot be known: how the command could be put instead
    goes_back: bool = False


class Step(NamedTuple):
    """One simple command. For a tool that is no shell, the command has no words."""

    command: Command
    accesses: Sequence[Access] = ()
    requests: Sequence[Request] = ()
    code: str = ""  # as given to `python -c` and the like
    is_local: bool = True  # False on another host or in a container
    is_captured: bool = False  # True if a substitution takes its output
    trial: Trial | None = None


class CallEffect(NamedTuple):
    """Its paths are this machine's: absolute, with `..` and links resolved, and globs as they are.

    In a path or a host, a NUL stands for what cannot be told. The steps have the details, and the paths that
    an unknown program may change.
    """

    effect: Effect
    part: str = ""  # the tool, or the simple command, that decided
    why: str = ""
    steps: Sequence[Step] = ()  # in the order in which they would start
    home: str = ""
    limit: str = ""  # if the reading was cut short, this completes the sentence "The command ..."

    @property
    def runs(self) -> list[Command]:
        """Wrappers too, and what is run elsewhere or by inline code."""
        return [step.command for step in self.steps if step.command.words]

    @property
    def reads(self) -> tuple[str, ...]:
        """Whose contents it takes in. To list a file, or to test for it, is not to read it."""
        return self._paths(Action.READ)

    @property
    def writes(self) -> tuple[str, ...]:
        return self._paths(Action.WRITE, Action.FILL, Action.ALTER)

    @property
    def deletes(self) -> tuple[str, ...]:
        return self._paths(Action.REMOVE)

    @property
    def paths(self) -> tuple[str, ...]:
        """All that it writes or deletes, and the folders whose repository it changes."""
        return self._paths(*(action for action in Action if action is not Action.READ))

    @property
    def hosts(self) -> tuple[str, ...]:
        """A GET counts, since it sends its address."""
        requests = (each for step in self.steps for each in (*step.requests, *requests_in(step.code)))
        return tuple(dict.fromkeys(filter(None, (request.host for request in requests))))

    def _paths(self, *actions: Action) -> tuple[str, ...]:
        disk, found = Disk(), []
        for access in (each for step in self.steps if step.is_local for each in step.accesses):
            if access.certain and access.action in actions:
                path, follow = located(access, self.home), access.action is not Action.REMOVE
                found.append(disk.resolve(path, follow=follow) if path[0] == "/" else path)
            disk.note_link(access, self.home)
        return tuple(dict.fromkeys(found))

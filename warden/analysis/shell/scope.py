"""What a shell remembers from one command to the next."""

import posixpath
from collections.abc import Mapping, Sequence

from warden.analysis.shell.arguments import split_arguments
from warden.analysis.shell.model import UNKNOWN, Command, Word

# Parts an array's items, or those of "$@", within one value.
ITEM_BREAK = "\x1f"
DECLARATIONS = frozenset({"export", "declare", "typeset", "local", "readonly"})

_LONGEST_PATH = 4096


class Scope:
    def __init__(self, folder: str, variables: dict[str, Word]) -> None:
        self.folder = folder
        self.variables = variables
        self.exported: Mapping[str, Word] = {}  # replaced and never changed, so that commands can share it
        self.positional: Sequence[Word] | None = None  # from $0 on
        self.pushed: tuple[str, ...] = ()
        self.assigned: set[str] = set()  # every value given so far; shared among forks

    def fork(self) -> "Scope":
        fork = Scope(self.folder, dict(self.variables))
        fork.exported, fork.positional = self.exported, self.positional
        fork.pushed, fork.assigned = self.pushed, self.assigned
        return fork

    def value(self, name: str) -> Word | None:
        """None if the text does not set it."""
        if name == "PWD":
            return Word(self.folder)
        if self.positional is not None:
            if name in ("@", "*"):
                return join_words(self.positional[1:], ITEM_BREAK)
            if name.isdecimal() and len(name) < 4:
                return self.positional[int(name)] if int(name) < len(self.positional) else Word("")
        return self.variables.get(name)

    def assign(self, name: str, value: Word, *, export: bool = False) -> None:
        if name.endswith("+"):
            name = name[:-1]
            value = join_words([self.value(name) or Word(UNKNOWN), value], "")
        self.variables[name] = value
        self.assigned.add(value.text)
        if export or name in self.exported:
            self.exported = {**self.exported, name: value}

    def follow(self, command: Command) -> None:
        """Take on what a built-in command changes."""
        program = command.program
        if program in ("cd", "pushd", "popd"):
            self._change_folder(program, split_arguments(command.arguments).operands)
        elif program in DECLARATIONS:
            arguments = split_arguments(command.arguments)
            export = program == "export" or arguments.has("-x")
            for word in arguments.operands:
                name, assigns, value = word.text.partition("=")
                if assigns or name in self.variables:
                    self.assign(
                        name, word.with_text(value) if assigns else self.variables[name], export=export
                    )
        elif program == "unset":
            for word in command.arguments:
                self.variables[word.text] = Word("")
                self.exported = {name: value for name, value in self.exported.items() if name != word.text}
        elif program in ("read", "mapfile", "readarray"):
            line = command.input.text.rstrip("\n")
            names = split_arguments(command.arguments, ("-d", "-n", "-p", "-t", "-u")).operands
            whole = len(names) == 1 and "\n" not in line
            for word in names:
                self.assign(word.text, Word(line if whole else UNKNOWN, sources=command.input.sources))
        elif program == "shift" and self.positional:
            self.positional = None if command.arguments else [*self.positional[:1], *self.positional[2:]]
        elif program == "set" and command.arguments and command.arguments[0].text == "--":
            self.positional = command.arguments

    def _change_folder(self, program: str, operands: list[Word]) -> None:
        previous = self.folder
        if program == "popd":
            self.folder, self.pushed = (self.pushed or (UNKNOWN,))[-1], self.pushed[:-1]
        elif not operands or operands[0].text == "-":
            self.folder = self.variables.get("OLDPWD" if operands else "HOME", Word(UNKNOWN)).text
        else:
            self.folder = enter(previous, operands[0].text)
        if program == "pushd":
            self.pushed += (previous,)
        self.variables["OLDPWD"] = Word(previous)


def enter(folder: str, path: str) -> str:
    """The working folder after `cd path`."""
    joined = path if path.startswith(UNKNOWN) else posixpath.join(folder, path)
    if len(joined) > _LONGEST_PATH:
        return UNKNOWN
    return joined if UNKNOWN in joined else posixpath.normpath(joined)


def join_words(words: Sequence[Word], separator: str) -> Word:
    return Word(
        separator.join([word.text for word in words]),
        any(word.is_glob for word in words),
        tuple(dict.fromkeys(source for word in words for source in word.sources)),
    )

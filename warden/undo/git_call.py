"""One git command, with its options sorted as git would."""

import os
from typing import NamedTuple

from warden.analysis.shell import UNKNOWN, Arguments, Command, Word, split_arguments

_OUTER_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_VALUED = {
    "checkout": "-b -B --orphan --conflict",
    "switch": "-c -C --create --force-create --orphan --conflict",
    "restore": "-s --source --conflict",
    "clean": "-e --exclude",
    "stash": "-m --message",
    "tag": "-m --message -F --file -u",
    "update-ref": "-m",
}
_PLACES = {"GIT_DIR": "--git-dir", "GIT_WORK_TREE": "--work-tree"}
# Each of these changes which files or refs a command means.
_REDIRECTING = ("pathspec", "namespace", "index_file", "excludesfile", "core.worktree", "submodule.recurse")


class GitCall(NamedTuple):
    command: Command
    folder: str
    place: list[str]  # the options that name the repository
    verb: str
    arguments: Arguments  # those before any `--`
    paths: list[Word] | None  # those after it
    is_plain: bool  # False if a word is unknown, or a setting changes what the words mean

    @classmethod
    def of(cls, command: Command) -> "GitCall":
        outer = split_arguments(command.arguments, _OUTER_VALUED, in_order=True)
        folder = os.path.join(command.folder, *(word.text for word in outer.values("-C")))
        given = [(_PLACES[name], word) for name, word in command.environment.items() if name in _PLACES]
        place = [f"{name}={word.text}" for name, word in given + outer.options if name in _PLACES.values()]
        verb, words = (outer.operands[0].text if outer.operands else ""), outer.operands[1:]
        end = words.index(Word("--")) if Word("--") in words else len(words)
        valued = _VALUED.get(verb, "").split()
        arguments = split_arguments([_unabbreviated(word, valued) for word in words[:end]], valued)
        settings = [
            *(name for name in command.environment if name.startswith("GIT_")),
            *(name for name, _ in outer.options + arguments.options),
            *(word.text for word in outer.values("-c", "--config-env")),
        ]
        is_plain = UNKNOWN not in "".join(
            [folder, *place, *(word.text for word in outer.operands)]
        ) and not any(each in setting.lower() for setting in settings for each in _REDIRECTING)
        paths = words[end + 1 :] if end < len(words) else None
        return cls(command, folder, place, verb, arguments, paths, is_plain)

    @property
    def operands(self) -> list[str]:
        return [word.text for word in self.arguments.operands]

    def has(self, *options: str) -> bool:
        """git takes the start of a long option for the whole."""
        return any(
            given == option or (len(given) > 2 and option.startswith(given))
            for given, _ in self.arguments.options
            for option in options
        )

    def values(self, *options: str) -> list[str]:
        return [word.text for word in self.arguments.values(*options)]


def _unabbreviated(word: Word, options: list[str]) -> Word:
    name, assigns, value = word.text.partition("=")
    whole = [option for option in options if len(name) > 3 and option.startswith(name)]
    return word.with_text(whole[0] + assigns + value) if whole and not "--force".startswith(name) else word

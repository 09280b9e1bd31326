"""What `grep -r` and its like would show. They open every file, but take in only the lines that they find."""

import re
from typing import NamedTuple

from warden.analysis.commands.disk import Disk, fits
from warden.analysis.commands.table import Table
from warden.analysis.commands.use import Use
from warden.analysis.shell import Command
from warden.model.event import ToolCall

_SHOWS_NO_LINES = ("-l", "-L", "-c", "-q", "--files-with-matches", "--count", "--quiet", "--files")


class Search(NamedTuple):
    patterns: list[str]
    is_recursive: bool  # and shows lines
    skips_hidden: bool
    globs: list[str]  # of the files to search; those with a `!` are left out

    @classmethod
    def of_command(cls, command: Command, table: Table) -> "Search | None":
        rule = table.rule(command.program)
        if not (rule and rule.searches):
            return None
        use = Use.of(command, rule, command.arguments)
        given, is_grep = use.arguments, rule.name == "grep"
        patterns = [word.text for word in (*use.pattern_and_files()[0], *given.values("-e", "--regexp"))]
        globs = [word.text for word in given.values("--include", "-g", "--glob")]
        globs += [f"!{word.text}" for word in given.values("--exclude", "--exclude-dir")]
        return cls(
            [""] if not patterns or given.has("-v", "--invert-match") else patterns,
            not given.has(*_SHOWS_NO_LINES) and (not is_grep or given.has("-r", "-R", "--recursive")),
            not (is_grep or given.has("--hidden", "-.", "-u")),
            globs,
        )

    @classmethod
    def of_tool(cls, call: ToolCall) -> "Search | None":
        """These tools skip what git ignores, for which hidden files stand in."""
        if call.kind != "Grep":
            return None
        given = call.arguments
        shows_lines = given.get("output_mode", "content") == "content"
        globs = [str(given[key]) for key in ("glob", "include") if given.get(key)]
        return cls([str(given.get("pattern", ""))], shows_lines, True, globs)

    def shows(self, file: str, folder: str, disk: Disk) -> bool:
        """Whether a search of the folder would show any of the file. One that it names always counts."""
        if not file.startswith(f"{folder.rstrip('/')}/"):
            return True
        names = list(filter(None, file[len(folder) :].split("/")))
        wanted = [each for each in self.globs if each[:1] != "!"]
        if wanted and not any(fits(names[-1], each) for each in wanted):
            return False
        if self.skips_hidden and not wanted and any(name.startswith(".") for name in names):
            return False
        if any(fits(name, each[1:]) for name in names for each in self.globs if each[:1] == "!"):
            return False
        text = (disk.text(file) or "").lower()
        # The pattern is never run, as it could take for ever. The plain words of each alternative stand in.
        plain = (re.sub(r"\[[^\]]*\]|\{[^}]*\}|\\\w|\w[?*]", " ", each.lower()) for each in self.patterns)
        choices = (re.findall(r"\w+", choice) for each in plain for choice in each.split("|"))
        return bool(text) and any(all(word in text for word in words) for words in choices)

"""Cut text that the grammar rejects into pieces that it can read one by one."""

import re
from collections.abc import Iterator

# Compiled on first use: most commands never come here.
_TOKEN = r"""(?xs)(?P<heredoc>(?<!<)<<-?[ \t]*(?P<delimiter>[\\'"]?[\w.-]+['"]?))
      | (?P<kept>'[^']*'|"(?>[^"\\]|\\.)*+"|\\.|[<>]&|&>|\$\{\w+\})
      | (?P<comment>(?<!\S)\#[^\n]*)
      | (?P<end>\|\||\$\(|[;&\n()`])
      | (?P<stray>['"])
      | [\w/ ]+|."""
_KEYWORDS = r"(?>[\s|]+|(?:if|then|elif|else|fi|while|until|do|done|esac|[{}!])(?!\S))*+"


def pieces(text: str) -> Iterator[str]:
    """Each pipeline, with its here-document and without keywords or unclosed quotes."""
    line: list[list[str]] = [[]]
    heredocs: list[tuple[int, str]] = []
    text += "\n"
    position = 0
    while token := re.compile(_TOKEN).match(text, position):
        position = token.end()
        if token["heredoc"]:
            heredocs.append((len(line) - 1, token["delimiter"]))
        elif token["end"]:
            line.append([])
        elif not token["stray"] and not token["comment"]:
            line[-1].append(token[0])
        if token[0] != "\n" and position < len(text):
            continue
        bodies = {}
        for index, delimiter in heredocs:
            name = delimiter.strip("\\'\"")
            end = re.compile(rf"^\t*{re.escape(name)}\r?$", re.MULTILINE).search(text, position)
            bodies[index] = (delimiter, f"\n{text[position : end.start() if end else None]}{name}\n")
            position = end.end() if end else len(text)
        for index, piece in enumerate(line):
            bare = re.compile(_KEYWORDS).sub("", "".join(piece), count=1).rstrip("| \t")
            if index in bodies:
                first, pipe, rest = bare.partition("|")
                delimiter, body = bodies[index]
                yield f"{first} <<{delimiter} {pipe}{rest}{body}"
            elif bare:
                yield bare
        line, heredocs = [[]], []

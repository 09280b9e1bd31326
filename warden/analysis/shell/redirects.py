"""Read a command's redirects and here-documents."""

import re

from tree_sitter import Node

from warden.analysis.shell.model import UNKNOWN, Redirect, Stream, Word
from warden.analysis.shell.words import Expander

_OPERATOR = re.compile(r"\s*(\d{0,4})(<<<|<>|&>>|&>|>>|>\||>&|<&|>|<)")
_DESCRIPTOR = re.compile(r"\d*-?")
_PLAIN_OPERATOR = {"&>>": ">>", "&>": ">", ">|": ">", ">&": ">", "<&": "<"}
_LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)


class Redirection:
    def __init__(self, input: Stream) -> None:
        self.input = input
        self.files: list[Redirect] = []
        self.arguments: list[Word] = []  # that stand after a redirect

    def read(self, node: Node, expander: Expander) -> None:
        if node.type == "heredoc_redirect":
            self._read_document(node, expander)
            return
        found = _OPERATOR.match(expander.text, node.start_byte)
        words = expander.words(found.end(), node.end_byte) if found else []
        if not found or not words:
            return
        operator, target = found[2], words[0]
        self.arguments += words[1:]
        if operator == "<<<":
            self.input = Stream(target.text + "\n", target.sources)
        elif not (operator.endswith("&") and _DESCRIPTOR.fullmatch(target.text)):
            descriptor = int(found[1] or ("0" if operator.startswith("<") else "1"))
            self.files.append(Redirect(_PLAIN_OPERATOR.get(operator, operator), target, descriptor))
            if descriptor == 0:
                self.input = Stream(UNKNOWN, target.sources)

    def _read_document(self, node: Node, expander: Expander) -> None:
        text = expander.text
        for argument in node.children_by_field_name("argument"):
            self.arguments += expander.words(argument.start_byte, argument.end_byte)
        parts = {child.type: child for child in node.children}
        if not {"heredoc_start", "heredoc_body"} <= parts.keys():
            return
        # The body's node leaves out the blanks that start it.
        start = text.rfind("\n", 0, parts["heredoc_body"].start_byte) + 1
        end = parts["heredoc_body"].end_byte
        delimiter = text[parts["heredoc_start"].start_byte : parts["heredoc_start"].end_byte]
        literal = any(quote in delimiter for quote in "'\"\\")
        body = Word(text[start:end]) if literal else expander.document(start, end)
        self.input = Stream(_LEADING_TABS.sub("", body.text) if "<<-" in parts else body.text, body.sources)

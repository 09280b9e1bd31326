"""The three ways to write where guards come from. Anything that is neither of these two is a folder."""

import re


def is_git_url(text: str) -> bool:
    return bool(re.match(r"git\+|(https?|ssh|git|file)://|[\w.-]+@[\w.-]+:", text))


def is_shipped_name(text: str) -> bool:
    return bool(re.fullmatch(r"\w[\w-]*", text))

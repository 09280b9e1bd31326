"""Reads one commit's guards out of a git repository.

Nothing is checked out: the files are written from their blobs, so no hook, filter or submodule runs.
"""

import io
import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from rollback import durable, git
from rollback.errors import Refused
from warden.base.errors import WardenError
from warden.guards.publishing import MOST_BYTES, MOST_FILES
from warden.guards.sources import without_password

_LINK, _PROGRAM, _SUBMODULE = "120000", "100755", "160000"
# How the user reaches their servers. git's other variables could point it at another repository.
_ACCESS = ("GIT_SSH", "GIT_ASKPASS", "GIT_SSL_", "GIT_CONFIG_", "GIT_TERMINAL_PROMPT", "GIT_PROXY_")
_PROTOCOLS = "file:git:http:https:ssh"  # not `ext::`, whose address is a command


class _File(NamedTuple):
    mode: str
    blob: str
    size: int


class Commit:
    def __init__(self, url: str, rev: str | None, scratch: Path) -> None:
        """Fetches into the new folder `scratch`. With no `rev`, it is the tip of the default branch."""
        self._url, self._repository = os.path.expanduser(url.removeprefix("git+")), scratch
        options = ["--quiet", "--bare", "--template=", "--origin=origin", "--no-local"]
        self._git("clone", *options, "--", self._url, str(scratch), folder=Path.cwd())
        self.id = self._resolve(rev or "HEAD")
        self.files: dict[str, _File] = {}
        for line in self._git("ls-tree", "-r", "-l", "-z", self.id).split(b"\0")[:-1]:
            about, _, name = os.fsdecode(line).partition("\t")
            mode, _, blob, size = about.split()
            self.files[name] = _File(mode, blob, int(size) if size.isdigit() else 0)

    def extract(self, folder: str, into: Path) -> None:
        """`folder` is named from the repository's top, and is empty for the top itself."""
        prefix = os.path.join(folder, "")
        files = {name[len(prefix) :]: each for name, each in self.files.items() if name.startswith(prefix)}
        if len(files) > MOST_FILES or sum(each.size for each in files.values()) > MOST_BYTES:
            limit = f"{MOST_FILES} files and {MOST_BYTES // 2**20} MiB"
            raise self._refusal(f"{folder or 'it'} is past a guard's limit of {limit}")
        for name, each in files.items():
            path = PurePosixPath(name)
            if each.mode == _SUBMODULE:
                raise self._refusal(f"{prefix}{name} is a submodule, and those are not fetched")
            if path.is_absolute() or not {"..", ".git"}.isdisjoint(path.parts):
                raise self._refusal(f"{prefix}{name} is not a name that a guard's file can have")
        contents = dict(zip(files, self._read([each.blob for each in files.values()]), strict=True))
        scratch = durable.Batch()
        for parent in sorted({parent for name in files for parent in PurePosixPath(name).parents}):
            scratch.folder(str(into / parent), 0o755)
        # Every folder is there already, so no file is written through a link.
        for name, each in files.items():
            if each.mode == _LINK:
                scratch.link(str(into / name), os.fsdecode(contents[name]))
            else:
                scratch.create(str(into / name), [contents[name]], 0o755 if each.mode == _PROGRAM else 0o644)

    def _resolve(self, rev: str) -> str:
        is_hash = re.fullmatch("[0-9a-f]{7,64}", rev)
        if is_hash and len(rev) >= 40 and not self._find(rev):  # it may be on no branch
            self._git("fetch", "--quiet", "origin", rev, otherwise=b"")
        # A branch or a tag can be given the name of a commit, and would be taken for it.
        found = self._git("rev-parse", f"--disambiguate={rev}").decode().split() if is_hash else [rev]
        commits = {commit for each in found if (commit := self._find(each))}
        commits = {commit for commit in commits if not is_hash or commit.startswith(rev)}
        if len(commits) != 1:
            raise self._refusal(f"it has {'more than one' if commits else 'no'} commit {rev}")
        return commits.pop()

    def _find(self, rev: str) -> str:
        words = "rev-parse", "--verify", "--quiet", "--end-of-options", f"{rev}^{{commit}}"
        return self._git(*words, otherwise=b"").decode().strip()

    def _read(self, blobs: Sequence[str]) -> list[bytes]:
        stream = io.BytesIO(self._git("cat-file", "--batch", given="\n".join([*blobs, ""]).encode()))
        return [stream.read(int(stream.readline().split()[2]) + 1)[:-1] for _ in blobs]

    def _git(
        self, *words: str, folder: Path | None = None, given: bytes = b"", otherwise: bytes | None = None
    ) -> bytes:
        variables = {name: value for name, value in os.environ.items() if name.startswith(_ACCESS)}
        variables |= {"GIT_ALLOW_PROTOCOL": _PROTOCOLS} | ({} if folder else {"GIT_DIR": "."})
        try:
            return git.run(folder or self._repository, *words, given=given, variables=variables)
        except Refused as error:
            if otherwise is None:
                raise self._refusal(" ".join(str(error).split()).rstrip(".")) from None
            return otherwise

    def _refusal(self, trouble: str) -> WardenError:
        return WardenError(without_password(f"Could not use {self._url}: {trouble}. Nothing was changed."))

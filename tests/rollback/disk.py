"""A disk under rollback.durable that can fail any step, and that knows what a power cut would keep.

Writes go to real files, and no sync is real. A file's bytes and mode, and a folder's names and mode, count
as saved only as they were when that very file or folder was last synced.
"""

import contextlib
import errno
import os
import stat
from unittest import mock

from rollback import durable
from tests.rollback import trees

_NEEDS_SPACE = {"open", "write", "mkdir", "symlink"}
_STEPS = _NEEDS_SPACE | {"fsync", "replace", "unlink", "rmdir", "chmod", "fchmod"}


class Crash(BaseException):
    """The process is dead: every later step raises this too, so no handler can tidy up."""


def crash_at(number):
    return lambda step, _call: Crash() if step >= number else None


def full_from(number):
    def fault(step, call):
        if step == number or (step > number and call in _NEEDS_SPACE):
            return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return None

    return fault


def io_error_at(number):
    return lambda step, _call: OSError(errno.EIO, os.strerror(errno.EIO)) if step == number else None


class _Node:
    """One inode. A number will not do, as the file system uses it again."""

    def __init__(self, value):
        self.value = value
        self.names = {}


class Disk:
    def __init__(self, root):
        self.root = root
        self.fault = lambda _step, _call: None
        self.before_step = lambda: None
        self.lose_sync = lambda _path: False
        self.steps = 0
        self._nodes = {}
        self._paths = {}
        self._save_everything()

    @contextlib.contextmanager
    def installed(self):
        with (
            mock.patch.object(durable, "os", self),
            mock.patch.object(durable, "sync_file", self.fsync),
            mock.patch.object(durable, "_sync_file_system", self._sync_file_system),
        ):
            yield self

    def __getattr__(self, call):
        real = getattr(os, call)
        if call not in _STEPS:
            return real

        def step(*arguments):
            self._step(call)
            result = real(*arguments)
            if call in ("mkdir", "symlink"):
                self._born(arguments[call == "symlink"])
            return result

        return step

    def open(self, path, flags, mode=0o600):
        if flags & os.O_CREAT:
            self._step("open")
        descriptor = os.open(path, flags, mode)
        if flags & os.O_CREAT:
            self._born(path)
        self._paths[descriptor] = path
        return descriptor

    def fsync(self, descriptor):
        self._step("fsync")
        if not self.lose_sync(os.path.normpath(self._paths[descriptor])):
            self._save(self._paths[descriptor])

    def after_power_cut(self, keeps):
        """The tree that is left. `keeps(name)` says whether an unsynced change to that name got through."""
        tree = {}

        def visit(node, prefix):
            path = os.path.join(self.root, prefix)
            is_there = os.path.isdir(path) and self._node(path) is node
            current = self._names_in(path) if is_there else node.names
            for name in sorted({*current, *node.names}):
                changed = current.get(name) is not node.names.get(name)
                if child := (current if changed and keeps(prefix + name) else node.names).get(name):
                    tree[prefix + name] = child.value
                    if child.value[0] == "folder":
                        visit(child, f"{prefix}{name}/")

        visit(self._node(self.root), "")
        return tree

    def _step(self, call):
        self.before_step()
        self.steps += 1
        if error := self.fault(self.steps, call):
            raise error

    def _sync_file_system(self, _descriptor):
        self._step("fsync")
        self._save_everything()

    def _born(self, path):
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            value = trees.link(os.readlink(path))
        else:
            value = ("folder", 0o700) if stat.S_ISDIR(status.st_mode) else trees.file(b"", 0o600)
        self._nodes[status.st_ino] = _Node(value)

    def _node(self, path):
        number = os.lstat(path).st_ino
        if number not in self._nodes:
            self._born(path)
        return self._nodes[number]

    def _names_in(self, path):
        return {name: self._node(os.path.join(path, name)) for name in os.listdir(path)}

    def _save(self, path):
        node, mode = self._node(path), os.stat(path).st_mode
        if stat.S_ISDIR(mode):
            node.value, node.names = ("folder", stat.S_IMODE(mode)), self._names_in(path)
        else:
            with open(path, "rb") as file:
                node.value = trees.file(file.read(), stat.S_IMODE(mode))

    def _save_everything(self):
        for folder, _, files in os.walk(self.root):
            for path in (folder, *(os.path.join(folder, name) for name in files)):
                if not os.path.islink(path):
                    self._save(path)

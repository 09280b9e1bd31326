"""Small trees as dictionaries, built and read back with nothing from the package under test."""

import os
import stat
import time
from pathlib import Path

import psutil

FOLDER = ("folder", 0o755)


def file(content, mode=0o644):
    return ("file", content.encode() if isinstance(content, str) else content, mode)


def link(target):
    return ("link", target)


OLD = {
    "app.sh": file("echo old\n", 0o755),
    "alias": link("app.sh"),
    "lib": FOLDER,
    "lib/token": file("secret\n", 0o600),
    "lib/untouched": file("same\n"),
}
UPDATE = {
    "app.sh": file("echo new\n", 0o750),
    "alias": link("lib/token"),
    "lib": FOLDER,
    "lib/token": file("other secret\n", 0o600),
    "extra": FOLDER,
    "extra/added": file("added\n"),
}
NEW = OLD | UPDATE


def build(root, tree):
    root.mkdir(parents=True, exist_ok=True)
    for name, value in sorted(tree.items()):
        kind, *details = file(value) if isinstance(value, str | bytes) else value
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if kind == "link":
            path.symlink_to(details[0])
            continue
        path.write_bytes(details[0]) if kind == "file" else path.mkdir(exist_ok=True)
        path.chmod(details[-1])
    return root


def read(root):
    tree = {}
    for folder, folders, files in os.walk(root):
        for name in folders + files:
            path = os.path.join(folder, name)
            mode = os.lstat(path).st_mode
            name_in_root = path[len(str(root)) + 1 :]
            if stat.S_ISLNK(mode):
                tree[name_in_root] = link(os.readlink(path))
            elif stat.S_ISDIR(mode):
                tree[name_in_root] = ("folder", stat.S_IMODE(mode))
            else:
                tree[name_in_root] = file(Path(path).read_bytes(), stat.S_IMODE(mode))
    return tree


def overwrite(path, content):
    mode = path.stat().st_mode
    path.chmod(0o600)
    path.write_bytes(content)
    path.chmod(mode)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "waited for a minute"
        time.sleep(0.002)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True

"""Runs inside the namespaces of sandbox.py: furnishes them, and holds them until its channel closes."""

import ctypes
import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

MS_BIND_RECURSIVELY = 0x1000 | 0x4000
SIOCSIFFLAGS = 0x8914
IFF_UP = 1


def mount(source, target, kind=b"", flags=MS_BIND_RECURSIVELY, options=None):
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.mount(os.fsencode(source), os.fsencode(target), kind, ctypes.c_ulong(flags), options):
        raise OSError(ctypes.get_errno(), f"cannot mount {source} on {target}")


def replace_in_etc(stand_ins):
    """A private /etc that shows the real entries, but for the stand-ins.

    Not an overlay: an unprivileged one is refused where /etc has mounts of its own, as in containers.
    """
    real = Path(f"/proc/self/fd/{os.open('/etc', os.O_RDONLY)}")
    entries = {entry.name: entry for entry in (*real.iterdir(), *stand_ins)}
    mount("tmpfs", "/etc", b"tmpfs", flags=0, options=b"mode=755")  # Gemini CLI skips a file in a 1777 one
    for name, source in entries.items():
        target = Path("/etc", name)
        if source.is_symlink():
            target.symlink_to(source.readlink())
            continue
        if source.is_dir():
            target.mkdir()
        else:
            target.touch()
        mount(source, target)


def main(channel_fd, *stand_ins):
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    replace_in_etc([Path(folder) for folder in stand_ins])
    with socket.socket(fileno=int(channel_fd)) as channel:
        channel.sendall(b".")
        while channel.recv(1):
            with socket.socket() as fresh:
                socket.send_fds(channel, [b"."], [fresh.fileno()])


if __name__ == "__main__":
    main(*sys.argv[1:])

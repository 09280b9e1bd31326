"""What common programs do to the paths that they are given."""

from typing import NamedTuple

from warden.gate.changes.change import Action


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# They change no file that they are given. A program in no table here may change any.
READERS = _names(
    """
    : . [ ack ag b2sum base64 basename bat batcat cat cd cksum cmp column comm command cut date
    declare delta df diff difft dirname du echo egrep exa expand export eza false fd fgrep file fold getfacl
    grep head hexdump inotifywait journalctl jq kill killall launchctl less local ls lsattr lsof md5 md5sum
    more namei nl od paste pgrep pkill popd printf ps pushd pwd read readlink readonly realpath rev rg set
    sha1sum sha256sum sha512sum shasum shellcheck sleep source stat strings systemctl systemd-analyze tac tail
    test tr tree true type typeset unset warden wc which xxd zcat zgrep
    """
)
# They print paths at or below their operands.
LISTERS = _names("ls fd grep egrep rg ag")
# Options that take prose, whichever program has them.
PROSE_OPTIONS = ("-m", "--message", "--body", "--title", "--description", "--notes", "--prompt")


class Writer(NamedTuple):
    """Each text lists options, with spaces between."""

    action: Action = Action.WRITE
    operands: slice | None = None  # those that it changes
    valued: str = ""  # take a value that it does not change
    outputs: str = ""  # take a path that it changes
    only_with: str = ""  # without one of these, it leaves its operands alone
    unless: str = ""  # with one of these, it changes nothing


_ALL = slice(None)
_SECOND = slice(1, 2)
_REMOVER = Writer(Action.REMOVE, _ALL)
_COMPRESSOR = Writer(operands=_ALL, unless="-c --stdout -l -t")

WRITERS: dict[str, Writer] = {
    **dict.fromkeys(("gzip", "gunzip", "bzip2", "bunzip2", "xz", "unxz"), _COMPRESSOR),
    "chattr": Writer(Action.ALTER, _ALL),
    "chflags": Writer(Action.ALTER, _ALL),
    "chgrp": Writer(Action.ALTER, _ALL),
    "chown": Writer(Action.ALTER, _ALL),
    "curl": Writer(
        Action.FILL,
        valued="-d -H -X -F -T -u -A -e -w -K",
        outputs="-o --output --output-dir -D --dump-header -c --cookie-jar",
    ),
    "json.tool": Writer(operands=_SECOND, valued="--indent"),
    "mkdir": Writer(operands=_ALL, valued="-m"),
    "rimraf": _REMOVER,
    "rm": _REMOVER,
    "rmdir": Writer(operands=_ALL),
    "setfacl": Writer(Action.ALTER, _ALL, valued="-m -x"),
    "shred": Writer(Action.ALTER, _ALL),
    "sort": Writer(valued="-k -t", outputs="-o --output"),
    "split": Writer(operands=_SECOND, valued="-a -b -C -l -n -t"),
    "touch": Writer(operands=_ALL, valued="-d -r -t"),
    "trash": _REMOVER,
    "trash-put": _REMOVER,
    "truncate": Writer(operands=_ALL, valued="-r -s"),
    "uniq": Writer(operands=_SECOND, valued="-f -s -w"),
    "unlink": _REMOVER,
    "unzip": Writer(Action.FILL, outputs="-d", unless="-l -t -p"),
    "wget": Writer(Action.FILL, outputs="-O --output-document -P --directory-prefix -o -a"),
    "yq": Writer(operands=_ALL, only_with="-i --inplace --in-place"),
    "zip": Writer(operands=slice(1)),
}

# git's subcommands that change the working tree. The others leave it alone.
GIT_WRITERS: dict[str, Action] = {
    **dict.fromkeys(("clean", "rm", "mv"), Action.REMOVE),
    **dict.fromkeys(
        ("checkout", "restore", "reset", "switch", "stash", "pull", "merge", "rebase", "revert"), Action.FILL
    ),
    **dict.fromkeys(("cherry-pick", "apply", "am"), Action.FILL),
}

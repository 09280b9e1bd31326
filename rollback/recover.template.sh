#!/bin/sh
# Puts back what this bundle's change replaced. Format 1. Run it from anywhere: sh recover.sh
# It verifies the whole bundle before it touches anything, and it is safe to run again.

# The braces make a script that was cut short a syntax error, so that none of it runs.
{
set -eu
umask 077
unset CDPATH
export LC_ALL=C
PATH=${PATH:+$PATH:}/usr/bin:/bin
case $0 in /*) cd "${0%/*}/" ;; */*) cd "./${0%/*}" ;; esac

state="Nothing was changed."
temporary=
displaced=displaced/by-script-$(date +%Y%m%d-%H%M%S)-$$
trap '[ -z "$temporary" ] || rm -f "$temporary"; [ -z "$state" ] || echo "recover.sh: $state" >&2' EXIT
trap 'exit 1' HUP INT TERM

say() { printf '%s\n' "$1" | tr '\001-\010\013-\037\177' '?'; }
fail() { say "recover.sh: $1" >&2; exit 1; }

if command -v sha256sum >/dev/null 2>&1; then
    hash_input() { sha256sum; }
elif command -v shasum >/dev/null 2>&1; then
    hash_input() { shasum -a 256; }
else
    fail "neither sha256sum nor shasum was found."
fi

# Files are hashed as input, because the tools disagree on how to write odd names.
hash_file() {
    sum=none
    if [ -f "$1" ] && [ ! -L "$1" ]; then sum=$(hash_input <"$1"); fi
    sum=${sum%% *}
}

# The last line of SHA256SUMS vouches for this script, and this script for all the other lines.
check_list() {
    hash_file recover.sh
    [ "$(tail -n 1 SHA256SUMS)" = "$sum  recover.sh" ] || fail "recover.sh or SHA256SUMS is damaged."
    sum=$(sed '$d' SHA256SUMS | hash_input)
    [ "${sum%% *}" = "$1" ] || fail "SHA256SUMS is damaged."
}

check_copy() {
    hash_file "./$1"
    [ "$sum" = "$2" ] || fail "the bundle is damaged: $1 does not match its checksum."
}

check_folder() {
    [ ! -L "$root/$1" ] || fail "$root/$1 has become a link."
}

begin() {
    state="Stopped part of the way. Mend the cause, then run this script again."
    path=$root/$1
}

displace() {
    copy=$displaced$path
    mkdir -p "${copy%/*}"
    cp -pPR "$path" "$copy"
    say "$path had changed since. That version is now $PWD/$copy"
}

# Keeps a file unless it has one of the two given checksums.
keep_if_changed() {
    hash_file "$path"
    case $sum in none | "$1" | "$2") ;; *) displace ;; esac
}

make_room() {
    if [ -d "$path" ] && [ ! -L "$path" ]; then
        rmdir "$path" 2>/dev/null || { displace; rm -rf "$path"; }
    fi
    mkdir -p "${path%/*}"
    temporary=${path%/*}/.recover.$$.warden-tmp
    rm -f "$temporary"
}

# A plain mv would move into a link to a folder. GNU's way to forbid that is -T, and BSD's is -h.
move_into_place() {
    mv -fT "$temporary" "$path" 2>/dev/null || mv -fh "$temporary" "$path"
}

# NAME MODE
put_folder() {
    begin "$1"
    keep_if_changed "" ""
    if [ -L "$path" ] || [ ! -d "$path" ]; then rm -f "$path"; fi
    mkdir -p "$path"
    chmod "$2" "$path"
}

# NAME PUBLISHED-CHECKSUM
remove() {
    begin "$1"
    keep_if_changed "$2" ""
    if [ -d "$path" ] && [ ! -L "$path" ]; then
        rmdir "$path" 2>/dev/null || say "$path stays, because it holds other files."
    elif [ -e "$path" ] || [ -L "$path" ]; then
        rm -f "$path"
    fi
}

# NAME PUBLISHED-CHECKSUM CHECKSUM MODE
put_file() {
    begin "$1"
    keep_if_changed "$2" "$3"
    make_room
    # Starting from a copy keeps the owner.
    if [ "$sum" != none ]; then cp -p "$path" "$temporary"; chmod 600 "$temporary"; fi
    cat "./files/$1" >"$temporary"
    hash_file "$temporary"
    [ "$sum" = "$3" ] || fail "the copy to $path went wrong."
    chmod "$4" "$temporary"
    move_into_place
}

# NAME PUBLISHED-CHECKSUM TARGET
put_link() {
    begin "$1"
    keep_if_changed "$2" ""
    make_room
    ln -s -- "$3" "$temporary"
    move_into_place
}

finish() {
    sync
    state=
    say "Restored $root."
    [ -z "$1" ] || say "Nothing was restarted. The recorded command is: $1"
}

# THE CHANGE
}

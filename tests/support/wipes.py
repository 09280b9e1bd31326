"""The ways in which other programs undo a JSON settings file."""

import json
import shutil


def _replace(file, text):
    file.parent.mkdir(exist_ok=True)
    scratch = file.with_name("other-writer.tmp")
    scratch.write_text(text)
    scratch.replace(file)


def switch_off(file):
    _replace(file, json.dumps({**json.loads(file.read_text()), "disableAllHooks": True}))


def empty_by_rename(file):
    _replace(file, "{}")


def truncate(file):
    file.write_text("")


def garble(file):
    file.write_text('{"hooks": <<<<<<< HEAD')


def delete(file):
    file.unlink()


def remove_folder(file):
    shutil.rmtree(file.parent, ignore_errors=True)  # Others may be writing there.


OF_THE_FILE = (switch_off, empty_by_rename, truncate, garble, delete)

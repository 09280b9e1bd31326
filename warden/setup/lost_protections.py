"""The part of `warden restore` that gives back a guard, a guarding plugin or a deny rule."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from rollback.links import real_path
from standing_orders import Document, ParseError, SettingsFile
from standing_orders.files import read_bytes
from warden.base.errors import WardenError
from warden.base.locks import wiring_lock
from warden.inventory.disappeared import Loss
from warden.inventory.repairs import SYNTAXES
from warden.inventory.survey import Survey
from warden.inventory.troubles import Trouble
from warden.orders.declared import settings_files
from warden.setup.file_edits import FileEdit
from warden.setup.restore import explained
from warden.setup.scriptless import Scriptless
from warden.state.situation import Situation


def by_file(situation: Situation, folders: Sequence[Path]) -> dict[str, Trouble]:
    """By the file's real path. Dismissed ones too."""
    found = Survey(situation, folders).settled() if situation.sites else []
    return {real_path(each.losses[0].protection.file): each for each in found if each.losses}


def give_back(
    situation: Situation, losses: Sequence[Loss], scriptless: Scriptless, *, write: bool
) -> FileEdit | None:
    """It only adds. None if no setting can bring it back, as with a plugin that was uninstalled."""
    path = Path(losses[0].protection.file)
    lost = [each.protection for each in losses if each.protection.path]
    if not lost:
        return None
    wired = (each for each in settings_files(situation).values() if each.path == path)
    file = next(wired, None) or SettingsFile(path, history=situation.paths.history_dir)

    def restored(data: bytes | None) -> bytes | None:
        blank = b"{}\n" if path.suffix == ".json" else b""
        try:
            document: Document = SYNTAXES[path.suffix].parse(data if data and data.strip() else blank)
        except ParseError as error:
            raise WardenError(
                f"{path} does not parse ({error}), and was left as it is. Mend it, then run this again."
            ) from error
        whole = document
        for each in lost:
            if each.is_in(scriptless.left_out(whole, added := each.put_into(whole)).value):
                whole = added
        return data if whole is document else whole.data

    with explained(file):
        file.wait_until_free()
        with wiring_lock(situation.paths) if write else contextlib.nullcontext():
            before = read_bytes(path)
            after = restored(before)
            if write:
                file.rewrite(restored)
    return None if after == before else FileEdit(path, before, after)

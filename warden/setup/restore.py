"""`warden restore`."""

import contextlib
from collections.abc import Iterator

from standing_orders import (
    CannotHeal,
    NotYet,
    Order,
    ParseError,
    SettingsFile,
    ShapeError,
    inspect,
    reconcile,
)
from standing_orders.files import read_bytes
from standing_orders.rules import mended
from standing_orders.settings_file import LeftAlone
from warden import orders
from warden.base.errors import WardenError
from warden.base.locks import wiring_lock
from warden.harnesses.installed import wired_files
from warden.orders.declared import settings_files
from warden.setup.file_edits import FileEdit
from warden.setup.scriptless import Scriptless
from warden.state.situation import Situation


def restore_file(
    situation: Situation, file: SettingsFile, *, write: bool, scriptless: Scriptless | None = None
) -> tuple[FileEdit | None, list[str]]:
    """The change that gives back what was lost, or None if nothing was, and the names of what was."""
    scriptless = scriptless or Scriptless(situation, file.path)
    overwritten = _is_overwritten(situation, file)
    lost = file.lost(overwritten=overwritten)
    wired = [each for each in wired_files(situation.installation).values() if each.file.path == file.path]
    rules = [rule for each in wired for rule in each.rules]

    def restored(data: bytes | None) -> bytes | None:
        whole = file.restored(data, overwritten=overwritten)
        if whole is None or whole == data:
            return whole
        document = file.format.parse(whole)
        with contextlib.suppress(ParseError):  # a text that does not parse gives way to the last good one
            present = file.format.blank() if data is None else file.format.parse(data)
            document = scriptless.left_out(present, document)
        return mended(document, rules).data

    with explained(file):
        if lost or (overwritten and file.path.exists()):
            file.wait_until_free()
        with wiring_lock(situation.paths) if write else contextlib.nullcontext():
            before = read_bytes(file.path)
            if write:
                file.rewrite(restored)
                if overwritten and scriptless.notes:  # so that a later restore still has what was left out
                    file.record_loss(file.read())
            after = read_bytes(file.path) if write else restored(before)
    if write and after != before:
        for order in _orders_on(situation, file):
            reconcile(order, heal=False)  # takes the loss off the record, also where no supervisor runs
    if write and scriptless.notes:
        lost = [name for name in lost if name not in file.lost()]
    return None if after == before else FileEdit(file.path, before, after), lost


def restore_broken_save(situation: Situation, file: SettingsFile, *, write: bool) -> FileEdit | None:
    """Undo the heal that replaced a save that did not parse. None if the file has changed since."""
    before, text = read_bytes(file.path), file.broken_save.text()
    if not (text and file.broken_save.is_latest(before)):
        return None
    with explained(file):
        file.wait_until_free()
        with wiring_lock(situation.paths) if write else contextlib.nullcontext():
            given = not write or file.give_back_broken_save()
    return FileEdit(file.path, before, text) if given else None


@contextlib.contextmanager
def explained(file: SettingsFile) -> Iterator[None]:
    try:
        yield
    except (CannotHeal, ShapeError) as error:
        raise WardenError(
            f"Could not restore: {error} Earlier versions are in {file.history.folder}."
        ) from error
    except LeftAlone as error:
        raise WardenError(f"Could not restore: {error}") from error
    except NotYet as error:
        raise WardenError(f"{file.path} keeps changing, and was left as it is. Try again.") from error


def _orders_on(situation: Situation, file: SettingsFile) -> list[Order]:
    ids = {id for id, each in settings_files(situation).items() if each.path == file.path}
    return [order for order in orders.standing(situation) if order.id in ids]


def _is_overwritten(situation: Situation, file: SettingsFile) -> bool:
    """True after a wipe that no heal has seen, as when no supervisor runs."""
    outcomes = list(map(inspect, _orders_on(situation, file)))
    # A file that holds no entry of warden's can go without a finding. A profile that was deleted has one.
    went_unnoticed = not (file.path.exists() or any(each.findings for each in outcomes))
    return went_unnoticed or not all(each.ok for each in outcomes)

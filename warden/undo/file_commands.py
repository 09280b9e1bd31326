"""What `rm` and its kin would discard: any step whose files the reader of commands knows."""

import os
from collections.abc import Iterator, Sequence

from warden.analysis.commands.disk import Disk, agree, located, parts
from warden.analysis.commands.model import Access, Action
from warden.analysis.commands.result import Step
from warden.analysis.shell import UNKNOWN, Word, split_arguments
from warden.undo.loss import Loss
from warden.undo.targets import expanded, found_by, search_behind, untold


def discard(step: Step, earlier: Sequence[Step], home: str, loss: Loss) -> None:
    command, disk = step.command, Disk()
    for access in (each for before in earlier for each in before.accesses):
        disk.note_link(access, home)
    accesses = [each for each in step.accesses if each.changes_files]
    if not all(each.certain for each in accesses) or not (accesses or command.program in ("rm", "cp", "mv")):
        raise untold(command)
    hidden = any(each.command.program in ("shopt", "setopt") for each in earlier)
    targets = []
    for paths, access in _targets(step, accesses, home, loss, hidden):
        targets += [disk.resolve(path, follow=access.action is not Action.REMOVE) for path in paths]
        moved_into(disk.resolve(located(access, home)), earlier, loss)
    if not _enters_folders(step):
        targets = [path for path in targets if os.path.islink(path) or not os.path.isdir(path)]
    loss.remove(targets)


def moved_into(place: str, earlier: Sequence[Step], loss: Loss) -> None:
    """What an earlier `mv` brings to the place is lost there, and is kept from where it is now."""
    for position, step in enumerate(earlier):
        command, disk = step.command, Disk()
        if command.program != "mv" and [word.text for word in command.words[:2]] != ["git", "mv"]:
            continue
        arguments = split_arguments(command.words[1 + (command.program == "git") :], ("-t", "-S"))
        words = [*arguments.operands, *arguments.values("-t", "--target-directory")]
        if UNKNOWN in command.folder or not all(word.known for word in words):
            raise untold(command)
        target = disk.resolve(os.path.join(command.folder, words[-1].text)) if words else ""
        for text in (text for word in words[:-1] for text in expanded(word, command.folder, loss.budget)):
            source = disk.resolve(os.path.join(command.folder, text.rstrip("/")), follow=False)
            arrives = os.path.join(target, os.path.basename(source)) if os.path.isdir(target) else target
            if any(agree(parts(place), parts(arrives), is_glob) for is_glob in (False, True)):
                loss.remove([source])
                moved_into(source, earlier[:position], loss)


def _targets(
    step: Step, accesses: Sequence[Access], home: str, loss: Loss, hidden: bool
) -> Iterator[tuple[list[str], Access]]:
    command = step.command
    if command.program == "find":
        yield found_by(command, loss.budget), Access(Word("."), command.folder, Action.REMOVE)
        return
    searched = any(search_behind(access.path) for access in accesses)
    for access in accesses:
        path = located(access, home)
        if find := search_behind(access.path):
            yield found_by(find, loss.budget), access
        elif path.startswith(f"/tmp/new-tmp.{UNKNOWN}"):  # the reader's name for what `mktemp` makes
            continue
        elif UNKNOWN in path:
            raise untold(command)
        elif not searched or access.path in command.words:  # the reader also lists the roots of a search
            folder = "/" if UNKNOWN in access.folder else access.folder
            word = access.path if not access.path.text.startswith("~") else access.path.with_text(path)
            texts = expanded(word, folder, loss.budget, hidden=hidden)
            yield [os.path.join(folder, text) for text in texts], access


def _enters_folders(step: Step) -> bool:
    if step.command.program != "rm":
        return step.command.program not in ("unlink", "rmdir", "find", "shred", "truncate")
    options = [name for name, _ in split_arguments(step.command.arguments).options]
    return any(name in ("-r", "-R") or (len(name) > 2 and "--recursive".startswith(name)) for name in options)

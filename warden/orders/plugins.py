"""The plugin or extension of each harness that has one, and that harness's own further orders."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from rollback.links import real_path
from standing_orders import Finding, Order, SettingsFile, order
from standing_orders.rules import NO_FOLDER_SECONDS, NO_LINK_SECONDS, waiting_for
from standing_orders.stillness import Stillness
from warden.harnesses.base_wiring import Wiring
from warden.harnesses.installed import wirings
from warden.state import own_files
from warden.state.own_files import OwnFile
from warden.state.situation import Situation

_LOOK_SECONDS = 0.2


def orders(situation: Situation) -> Iterator[Order]:
    for wiring in wirings(situation.installation):
        if files := wiring.own_files():
            yield _plugin_order(wiring, files)
        yield from wiring.more_orders()


def behind_links(files: Iterable[OwnFile]) -> list[OwnFile]:
    """A plugin that was committed with the dotfiles may be linked in. It is then kept where it lies."""
    targets = ((file, Path(real_path(file.path))) for file in files)
    return [
        file._replace(path=target) if _is_linked_in(file.path, target) else file for file, target in targets
    ]


def _is_linked_in(path: Path, target: Path) -> bool:
    return path.is_symlink() and target.name == path.name and (target.is_file() or not target.exists())


def _plugin_order(wiring: Wiring, files: list[OwnFile]) -> Order:
    """A person's work on these files comes first, as it does with settings."""
    folder = Stillness(files[0].path.parent)
    places = [SettingsFile(file.path, history=wiring.paths.history_dir) for file in files]

    def check() -> list[Finding]:
        found = list(own_files.findings(behind_links(files)))
        with contextlib.suppress(OSError):  # what cannot be read is among the findings
            if found and (work := next(filter(None, (each.work_in_progress() for each in places)), None)):
                return [waiting_for(work, _LOOK_SECONDS)]
        return found

    def heal() -> None:
        if not all(file.path.exists() for file in files):
            # Its folder may be being removed or replaced.
            folder.wait_for(
                NO_LINK_SECONDS if any(map(SettingsFile.removed_link, places)) else NO_FOLDER_SECONDS
            )
            for place in places:
                place.put_link_back()
        folder.reset()
        own_files.put_in_place(behind_links(files), wiring.paths.history_dir)

    return order(
        f"{wiring.site.id}.plugin",
        check,
        heal,
        watch=[file.path for file in files],
        remember=lambda: [news for place in places for news in place.remember_place()],
        holds="Its files are intact.",
    )

"""The plugin or extension of each harness that has one, and that harness's own further orders."""

from collections.abc import Iterator

from standing_orders import NotYet, Order, order
from standing_orders.rules import NO_FOLDER_SECONDS
from standing_orders.stillness import Stillness
from warden import own_files
from warden.harnesses.base_wiring import Wiring
from warden.orders.present import wirings
from warden.own_files import OwnFile
from warden.situation import Situation

_LINK_LOOK_SECONDS = 0.1


def orders(situation: Situation) -> Iterator[Order]:
    for wiring in wirings(situation.installation):
        if files := wiring.own_files():
            yield _plugin_order(wiring, files)
        yield from wiring.more_orders()


def _plugin_order(wiring: Wiring, files: list[OwnFile]) -> Order:
    folder = Stillness(files[0].path.parent)

    def heal() -> None:
        for kept in (each.file for each in wiring.files()):
            # A folder made now would stand where the link belongs.
            if (link := kept.removed_link()) and files[0].path.is_relative_to(link.path):
                raise NotYet(_LINK_LOOK_SECONDS)
        if not all(file.path.exists() for file in files):
            folder.wait_for(NO_FOLDER_SECONDS)  # its folder may be being removed or replaced
        folder.reset()
        own_files.put_in_place(files, wiring.paths.history_dir)

    watched = [file.path for file in files]
    return order(
        f"{wiring.site.id}.plugin",
        lambda: own_files.findings(files),
        heal,
        watch=watched,
        holds="Its files are intact.",
    )

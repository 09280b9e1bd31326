"""owner, and the question that `install` asks about it."""

from typing import Annotated

import typer

from warden.base.errors import UsageError
from warden.cli.registry import examples
from warden.cli.terminal import say, styled
from warden.harnesses.installed import wirings
from warden.orders.owner import unnamed_chats
from warden.state.current import installed_paths
from warden.state.situation import Situation


@examples("warden owner telegram:123456", "warden owner telegram:123456 irc:ada")
def owner(
    senders: Annotated[
        list[str], typer.Argument(metavar="SERVICE:ID...", help="A service, and your id there.")
    ],
) -> None:
    """Say who you are in a chat. Only the owner's words set and end bans and pins."""
    from warden.setup.owners import add_owners  # the validator, which `install` seldom needs

    paths = installed_paths()
    say(f"The owners in {paths.config_file} are {', '.join(add_owners(paths, senders))}.")


def ask_for_owners(situation: Situation) -> bool:
    """Whether any was named."""
    chats = (chat for wiring in wirings(situation.installation) for chat in unnamed_chats(wiring, situation))
    is_named = False
    for service, chat in {chat.service: chat for chat in chats}.items():
        say(f"On {service}, only the owner's words set and end bans and pins.")
        if chat.senders:
            say(f"These ids may write to the agent, or have done so: {', '.join(chat.senders)}")
        question = styled(f"Your id on {service} (or - to leave it open)")
        id = typer.prompt(question, default=chat.senders[0] if len(chat.senders) == 1 else "-").strip()
        if id not in ("", "-"):
            try:
                owner([f"{service}:{id.removeprefix(f'{service}:')}"])
                is_named = True
            except UsageError as error:  # the install goes on
                say(str(error))
    return is_named

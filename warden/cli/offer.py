"""The shipped guards that `install` offers."""

import typer

from warden.cli.terminal import say
from warden.guards.sources import Source
from warden.guards.store import store_of
from warden.orders import trial
from warden.state.situation import Situation

OFFERED = {
    "git": "keeps what git would discard, and stops forced pushes",
    "files": "keeps deleted files, and stops the deletion of the project, the home or a disk",
    "secrets": "keeps keys, credentials and .env files out of the conversation",
}


def add_offered(situation: Situation) -> bool:
    """Also renews them. A guard of the user's own, or a declared one, is never replaced."""
    from warden.guards import live  # it loads the rules, and most installs add no guard

    origins = {each.name: origin for each, origin in live.origins(store_of(situation.paths)).items()}
    names = []
    for name in OFFERED:
        if name in origins and (origins[name].source != name or origins[name].table):
            say(f"You have a guard named {name} already, which stays.", "yellow")
        else:
            names.append(name)
    return not names or _add(situation, names)


def offer_guards(situation: Situation, *, ask: bool, is_first_install: bool) -> bool:
    """False if the user wanted them, and they did not go live."""
    taken = {release.name for release in store_of(situation.paths).live_releases()}
    names = [name for name in OFFERED if name not in taken]
    if not names:
        return True
    if ask:
        say("warden ships guards. One line of config relaxes any of their rules.")
        for name in names:
            say(f"  {name:8} {OFFERED[name]}")
    # Someone who is only upgrading gets no new guard by pressing Enter.
    if ask and typer.confirm("Turn them on?", default=is_first_install):
        return _add(situation, names)
    say(f"To turn on the shipped guards, run `warden guard add {' '.join(names)}`.")
    return True


def _add(situation: Situation, names: list[str]) -> bool:
    from warden.cli.guard import add_guards  # it loads pydantic, and most installs add no guard

    report = add_guards(situation, [Source(name) for name in names], yes=True, quietly=True)
    if report.ok:
        say(f"These guards are on: {', '.join(names)}. `warden guard remove NAME` takes one out.")
    else:
        say(trial.describe(report), "red")
    if report.needs_person:
        trial.alert(situation.paths, report)
    return report.ok

"""install, uninstall and snippet."""

import contextlib
import os
from typing import Annotated

import typer

from standing_orders import rules
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.cli.adopting import offer_adoption
from warden.cli.offer import OFFERED, add_offered, offer_guards
from warden.cli.owner import ask_for_owners
from warden.cli.registry import examples
from warden.cli.status_table import print_table
from warden.cli.terminal import DryRun, Yes, interactive, print_diff, require_consent, say, styled
from warden.harnesses import TITLES
from warden.harnesses.installed import wirings
from warden.health.managed import limits
from warden.health.status import check_install
from warden.inventory.survey import Survey
from warden.setup import uninstall as removal
from warden.setup.file_edits import FileEdit
from warden.setup.install import InstallPlan, plan_install, renewed_files, start_service, wire
from warden.state.current import current_folders, current_situation, installed_paths
from warden.state.installation import Installation
from warden.supervisor.protocol import ask_status
from warden.undo import bundles as kept


@examples(
    "warden install  # asks before it changes anything",
    "warden install --dry-run  # only print the diff",
    "warden install --guards --yes  # with the shipped guards",
    "warden install --harness claude --no-service --yes",
    "warden install --managed  # as root, for every account",
)
def install(
    harness: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Wire this harness, found or not. Can be repeated.",
            autocompletion=lambda: list(TITLES),
        ),
    ] = None,
    no_service: Annotated[
        bool, typer.Option("--no-service", help="Do not install the supervisor's service.")
    ] = False,
    guards: Annotated[
        bool, typer.Option("--guards", help="Turn on the shipped guards git, files and secrets.")
    ] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Wire warden into every agent that is found, and start the supervisor."""
    paths = installed_paths()
    if "XDG_CONFIG_HOME" in os.environ:
        paths = paths._replace(config_home=Paths.from_environment().config_home)
    plan = plan_install(paths, os.environ, harness or [], with_service=not no_service)
    planned = [*plan.settings, *plan.own_files]
    is_first_install, ask = Installation.load(paths) is None, not yes and interactive()
    if guards:
        say(f"This turns on the shipped guards {', '.join(OFFERED)}.")
    if dry_run:
        for change in planned:
            print_diff(change.diff())
        say(
            "This was a dry run: nothing was written." if planned or guards else "There is nothing to change."
        )
        return
    if planned:
        _summarise(planned)
        if plan.renewed:
            say(
                "warden's present entries work on this machine only. They will be replaced with ones that "
                "can be shared between machines. If you decline, they stay and go on guarding."
            )
        for note in (note for wiring in wirings(plan.installation) for note in wiring.consent_notes()):
            say(note)
        say("`warden install --dry-run` prints the diff. `warden uninstall` takes it all out again.")
    if planned or guards:
        require_consent("Go ahead?", yes)
    situation = wire(plan)
    for note in (note for wiring in wirings(plan.installation) for note in wiring.activate()):
        say(note, "yellow")
    if not paths.is_managed:
        with contextlib.suppress(OSError):  # so that a loss shows even if no supervisor has run
            Survey(situation, current_folders()).remember()
    if ask and ask_for_owners(situation):
        situation = current_situation()
    # Before the check, so that its table shows them.
    added = (
        add_offered(situation)
        if guards
        else offer_guards(situation, ask=ask, is_first_install=is_first_install)
    )
    rows, guarding = check_install(situation, current_folders())
    say()
    print_table(situation, rows)
    say()
    _start(plan)
    if paths.is_managed:
        for note in (*limits(plan.installation).values(), "An agent that is running may need a restart."):
            say(note)
    else:
        offer_adoption(situation, ask=ask)
    raise typer.Exit(0 if guarding and added else 1)


@examples("warden uninstall --dry-run", "warden uninstall")
def uninstall(dry_run: DryRun = False, yes: Yes = False) -> None:
    """Take out the hooks, the service and the launcher. Logs, alerts and copies stay."""
    paths = installed_paths()
    installation = removal.what_is_installed(paths, os.environ)
    if installation is None:
        say("warden is not installed.")
        return
    planned = removal.plan_uninstall(installation)
    if dry_run:
        for change in planned:
            print_diff(change.diff())
        say("This was a dry run: nothing was written.")
        return
    _summarise(planned)
    for note in removal.unrestored(installation):
        say(note, "yellow")
    require_consent("Uninstall warden?", yes)
    if problems := removal.uninstall(installation):
        raise WardenError(
            f"warden no longer guards or blocks anything, but some of it is left. {' '.join(problems)}"
        )
    say(f"warden is uninstalled. Its logs, alerts and copies are still in {paths.state_dir}.")
    if kept.listed(paths):
        say(f"Kept work stays in {kept.folder_of(paths)}, for `warden undo`. Nothing prunes it any more.")
    if running := ask_status(paths, 0.5):
        say(f"The supervisor that you started (process {running['pid']}) is idle now. You can end it.")


@examples("warden snippet")
def snippet() -> None:
    """Print warden's entries, for a tool that generates an agent's settings."""
    installation = current_situation().require_installation()
    for target in renewed_files(installation):
        typer.echo(styled(f"For {target.file.path}:"), err=True)
        say(rules.snippet(target.file, target.rules))


def _summarise(planned: list[FileEdit]) -> None:
    for change in planned:
        verb = "create" if change.before is None else "remove" if change.after is None else "edit"
        marks = [line[:1] for line in change.diff().split("\n")[2:]]
        say(f"  {verb:6}  {change.path}  (+{marks.count('+')} -{marks.count('-')} lines)")


def _start(plan: InstallPlan) -> None:
    if plan.manager:
        pid, hints = start_service(plan.manager, plan.installation)
        say(f"The supervisor is running under {plan.manager.name} (process {pid}).")
        for hint in hints:
            say(hint, "yellow")
        return
    if plan.no_service_because:
        say(f"No service was installed. {plan.no_service_because}", "yellow")
    if not ask_status(plan.installation.paths, 0.5):
        say(
            "The hooks judge calls, but nothing heals them until you start the supervisor: `warden run`.",
            "yellow",
        )

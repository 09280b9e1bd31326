import dataclasses

import typer

from warden.base.errors import UsageError
from warden.cli.registry import examples
from warden.cli.status_table import print_rows
from warden.cli.terminal import AsJson, print_json, say
from warden.health.heal import heal_everything
from warden.state.current import current_folders, current_situation


@examples("warden heal")
def heal(as_json: AsJson = False) -> None:
    """Check everything once, and mend what can be mended."""
    situation = current_situation(store=True)
    rows, healed = heal_everything(situation, current_folders())
    ok = all(row.ok for row in rows)
    if as_json:
        orders = [dataclasses.asdict(row) | {"healed": row.id in healed} for row in rows]
        print_json({"ok": ok, "orders": orders})
    else:
        print_rows([row for row in rows if row.id in healed or not row.ok], healed)
        if ok and not healed:
            say("Nothing needed healing.")
    raise typer.Exit(UsageError.exit_status if situation.config_problem else 0 if ok else 1)

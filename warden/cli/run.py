import faulthandler
import logging
import os

from warden.analysis.ledger import load_ledger
from warden.base.errors import UsageError
from warden.cli.registry import examples
from warden.config.policy import load_policy
from warden.state.current import installed_paths
from warden.supervisor.supervisor import Supervisor


@examples("warden run")
def run() -> None:
    """Run the supervisor in the foreground."""
    paths = installed_paths()
    for last_valid, load in ((paths.policy_file, load_policy), (paths.ledger_record, load_ledger)):
        if not last_valid.exists() and (problem := load(paths, store=False).problem):
            raise UsageError(f"{problem} There is no earlier valid config to go on with.")
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    faulthandler.enable()  # a crash in a parser's C code would otherwise leave no word in the log
    os.chdir("/")  # hold no folder that someone may want to remove or unmount
    environment = dict(os.environ)  # before the service manager's variables are taken out of it
    if successor := Supervisor(paths).run():
        logging.info("Restarting with the new code.")
        os.execve(successor.python, successor.command("run"), environment)

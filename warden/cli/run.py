"""run."""

from warden.cli import terminal
from warden.errors import UsageError


def run() -> None:
    """Run the supervisor in the foreground."""
    import logging
    import os

    from warden.policy import load_policy
    from warden.supervisor.supervisor import Supervisor

    paths = terminal.installed_paths()
    if not paths.policy_file.exists() and (problem := load_policy(paths, store=False).problem):
        raise UsageError(f"{problem} There is no earlier valid config to go on with.")
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    os.chdir("/")  # hold no folder that someone may want to remove or unmount
    environment = dict(os.environ)  # before the service manager's variables are taken out of it
    if successor := Supervisor(paths).run():
        logging.info("Restarting with the new code.")
        os.execve(successor.python, successor.command("run"), environment)

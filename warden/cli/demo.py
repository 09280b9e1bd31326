"""demo."""

import typer

from warden.cli.terminal import say


def demo() -> None:
    """Watch warden heal real breakage, in a throw-away home. Your own files are not touched."""
    from warden.demo.script import run_demo

    raise typer.Exit(0 if run_demo(say) else 1)

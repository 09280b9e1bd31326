import typer

from warden.cli.registry import examples
from warden.cli.terminal import say
from warden.demo.script import run_demo


@examples("warden demo")
def demo() -> None:
    """Watch warden heal real breakage, in a throw-away home. Your own files are not touched."""
    raise typer.Exit(0 if run_demo(say) else 1)

"""Runs the demo and saves what it printed as demo.svg: `make docs/demo.svg`."""

import re
from pathlib import Path

from rich.console import Console
from rich.text import Text

from warden.demo.script import run_demo

console = Console(record=True, width=100, force_terminal=True)


def say(text: str = "", colour: str | None = None, *, bold: bool = False) -> None:
    console.print(Text(text, style=f"{'bold' * bold} {colour or ''}"))


if not run_demo(say):
    raise SystemExit("The demo failed, so demo.svg was left as it is.")
# Without the web font, the picture fetches nothing.
picture = re.sub(r"@font-face \{.*?\}", "", console.export_svg(title="warden demo"), flags=re.DOTALL)
Path(__file__).with_name("demo.svg").write_text(picture)

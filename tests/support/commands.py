"""The command line in this process: the same parser and error boundary, without a start-up for each call."""

import contextlib
import io
import json
import os
from types import SimpleNamespace
from unittest import mock

import pytest

from warden.cli import main


def warden(*arguments, expect=0, cwd=None):
    """As `cli.warden`."""
    output, errors = io.StringIO(), io.StringIO()
    with (
        mock.patch.multiple("sys", argv=["warden", *map(str, arguments)], stdout=output, stderr=errors),
        contextlib.chdir(cwd or os.environ["HOME"]),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    said = output.getvalue() + errors.getvalue()
    assert expect in (None, ended.value.code), said
    return SimpleNamespace(stdout=output.getvalue(), stderr=errors.getvalue(), said=said)


def warden_json(*arguments, **options):
    return json.loads(warden(*arguments, "--json", **options).stdout)

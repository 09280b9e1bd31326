import pytest


@pytest.fixture
def stand_in(tmp_path):
    """Makes a program from sh text, run in its own folder. Returns a function that lists its calls."""

    def make(name, script=""):
        program, calls = tmp_path / "bin" / name, tmp_path / "bin" / f"{name}.calls"
        program.write_text(f'#!/bin/sh\ncd "${{0%/*}}"\necho "$*" >> {name}.calls\n{script}\n')
        calls.write_text("")
        return lambda: calls.read_text().splitlines()

    return make

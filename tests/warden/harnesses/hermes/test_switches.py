import json

import pytest

from tests.support import cli
from warden.harnesses.hermes.dialect import dialect
from warden.hook.answer import answer


@pytest.fixture
def denial(home):
    (home / ".hermes/profiles/wired").mkdir(parents=True)
    situation = cli.wire("hermes")

    def denial(name, **arguments):
        payload = json.dumps({"cwd": str(home / ".hermes"), "tool_name": name, "args": arguments})
        return dialect.denial(
            json.loads(answer(situation, "hermes", "before-tool", payload.encode()) or "{}")
        )

    return denial


def test_commands_that_turn_the_plugin_off_are_refused(denial):
    commands = [
        "hermes --safe-mode chat -q hi",
        "HERMES_SAFE_MODE=1 hermes",
        "hermes -p wired plugins disable warden",
        "hermes config set plugins.enabled.0 other",
        "hermes config set model.openai_runtime codex_app_server",
        "hermes -p unwired chat",
        "echo HERMES_SAFE_MODE=1 >> .env",
        "rm -r plugins",
        "rm profiles/wired/plugins/warden/plugin.yaml",
        "sed -i /warden/d config.yaml",
    ]
    assert [each for each in commands if not denial("terminal", command=each)] == []


def test_ordinary_use_of_hermes_passes(denial):
    commands = [
        "hermes plugins disable notes",
        "hermes config set model.default big",
        "hermes -p wired chat -q 'plugins disable warden'",
        "hermes -p unwired config set model.default big",
        "echo KEY=1 >> .env",
        "cat config.yaml plugins/warden/__init__.py",
        "rm -r plugins/notes",
    ]
    assert [each for each in commands if denial("terminal", command=each)] == []


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        ("config.yaml", "plugins: {enabled: [notes, warden]}\nmodel: big", None),
        ("config.yaml", "model: big", "out of plugins.enabled"),
        ("config.yaml", "plugins: {enabled: [warden], disabled: [warden]}", "plugins.disabled"),
        ("config.yaml", "plugins: {enabled: [warden, {a: 1}]}", "not a name"),
        ("config.yaml", "plugins: {enabled: [warden]", "invalid YAML"),
        (".env", "# HERMES_SAFE_MODE=1\nHERMES_SAFE_MODE=0", None),
        (".env", "export HERMES_SAFE_MODE='true'", "HERMES_SAFE_MODE"),
        ("plugins/warden/__init__.py", "", "warden's own plugin"),
        ("plugins/zed/plugin.yaml", "name: zed", None),
        ("plugins/zed/plugin.yaml", "name: warden", "in place of warden's"),
    ],
)
def test_a_write_is_judged_by_its_result(denial, path, content, reason):
    said = denial("write_file", path=path, content=content)
    assert said is None if reason is None else reason in said

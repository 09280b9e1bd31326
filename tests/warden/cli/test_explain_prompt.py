import json
import subprocess

from tests.support.cli import WARDEN, warden, warden_json, write_settings


def explain_lines(data):
    return subprocess.run([*WARDEN, "explain", "prompt", "-", "--json"], input=data, capture_output=True)


def test_explain_shows_the_words_that_fired_and_no_escape():
    said = warden("explain", "prompt", "put \x1b it in Notion, not Jira").stdout
    assert "named in: put \\x1b it in Notion" in said and "named in: not Jira" in said
    assert "\x1b" not in said


def test_explain_answers_each_line_with_one_object(paths):
    write_settings('[tools.pandadoc]\nnouns = ["NDA"]', paths.ledger_file)
    finished = explain_lines('\ufeff"send Zoë the NDA"\r\n\n"why?\\nno changes yet"\n'.encode())
    assert [json.loads(line) for line in finished.stdout.splitlines()] == [
        {"tool": "pandadoc", "format": None, "channel": None, "authority": "execute"},
        {"tool": None, "format": None, "channel": None, "authority": "forbid"},
    ]


def test_explain_names_the_line_that_is_no_json_string():
    finished = explain_lines(b'"hello"\nhello\n')
    assert finished.returncode == 2 and b"Line 2" in finished.stderr


def test_ledger_shows_the_users_entries_and_reports_an_invalid_file(paths):
    write_settings('[tools.pandadoc]\nnouns = ["NDA"]', paths.ledger_file)
    assert "default for: NDA" in warden("ledger").stdout
    assert warden_json("ledger")["tools"]["pandadoc"]["nouns"] == ["NDA"]
    write_settings("[tools.pandadoc]\nnoun = []", paths.ledger_file)
    assert "Did you mean nouns?" in warden("ledger", expect=2).stderr

"""Self-protection, a ban and confinement, asked about the same text. None of it is ever run."""

import random

import pytest

from tests.support.talk import Talk
from warden.analysis.commands.table import Table, shipped_sections
from warden.gate.authority import gate as authority
from warden.gate.capabilities import gate as capabilities
from warden.gate.effects import Effect, effect_of
from warden.gate.self_protection import gate as self_protection
from warden.model.verdict import Decision

TABLE = Table(**shipped_sections())
FILE = "~/.config/warden/warden.toml"
FORMS = ["{}", "sudo {}", "ls | {} | wc", "sh -c '{}'", "cd /tmp && {}", "echo $({})", "ssh host {}"]


@pytest.fixture
def ask(paths):
    """What the reader finds, and whether self-protection, the ban and confinement each object."""

    def judge(event, context):
        context = context._replace(get_commands=lambda: talk.situation.commands)
        gates = (self_protection, authority, capabilities)
        return effect_of(event, context), [gate.judge(event, context).decision for gate in gates]

    talk = Talk(judge, paths, '[workstreams.main]\npaths = ["~/project"]\nconfine = true')
    talk.say("Don't change anything yet.")
    return talk


def random_commands(count):
    """Each is an entry of the table, with some of the words that the entry names, and the file."""
    chance, sections = random.Random(0), TABLE.sections
    names = [name for group in sections["alike"].values() for name in group["names"].split()]
    names = [name for name in [*names, *list(sections["commands"]) * 4] if name not in ("[", "[[")]
    for name in chance.choices(names, k=count):
        rule = TABLE.rule(name)
        known = sorted({word for field in rule if isinstance(field, tuple) for word in field if word != ";"})
        words = [FILE, *chance.choices(["a", "-x", *known], k=chance.randrange(4))]
        chance.shuffle(words)
        yield chance.choice(FORMS).format(" ".join([name, *words]))


def test_the_gates_give_the_readers_answer(ask, paths):
    seen = []
    for text in random_commands(1200):
        found, (protection, ban, confinement) = ask.shell(text)
        changes_it = str(paths.config_file) in (*found.writes, *found.deletes)
        if found.effect is Effect.READ:
            assert not found.paths, text
            assert not {protection, ban, confinement} & {Decision.DENY, Decision.ASK}, text
        else:
            assert ban is (Decision.DENY if found.effect is Effect.WRITE else Decision.ASK), text
        if changes_it:
            assert [protection, ban, confinement] == [Decision.DENY] * 3, text
        seen.append((found.effect, changes_it))
    assert min(seen.count(kind) for kind in set(seen)) > 40
    assert len(set(seen)) == 4


@pytest.mark.parametrize(
    "command", ["sha384sum", "colordiff a", "gojq .", "gron", "ggrep a", "gstat", "hexyl"]
)
def test_what_the_table_knows_as_a_read_passes_on_a_protected_file(ask, command):
    assert Decision.DENY not in ask.shell(f"{command} {FILE}")[1]


@pytest.mark.parametrize(
    "command", ["tree -o", "base64 -o", "xxd -r a", "time -o FILE ls", "git merge -n --"]
)
def test_what_it_knows_as_a_write_is_refused_there(ask, command):
    text = command.replace("FILE", FILE) if "FILE" in command else f"{command} {FILE}"
    assert ask.shell(text)[1] == [Decision.DENY] * 3


def test_a_write_elsewhere_may_read_a_protected_file(ask):
    assert (
        ask.shell(f"base64 -o out {FILE}; xxd {FILE} out; tree -o out ~/.config")[1][0] is not Decision.DENY
    )


def test_the_users_table_reaches_self_protection_but_frees_no_known_write(ask):
    ask.configure('[effects.commands]\nmystery = "read"\nrm = "read"\npython = "read"\n"touch x" = "read"')
    assert ask.shell(f"mystery {FILE}")[1][0] is not Decision.DENY
    for text in (f"rm {FILE}", f"touch {FILE}", f"python -c \"open('{FILE}', 'w')\""):
        assert ask.shell(text)[1][0] is Decision.DENY

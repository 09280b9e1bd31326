"""What rules add to a hook call: the shipped guards beside their peers, and ten times as many rules."""

import contextlib
import json
import random
import subprocess
import time

from benchmarks import peers
from benchmarks.checks import require_answers
from benchmarks.figures import figure, percentile, times
from warden.demo.sandbox import Sandbox, sandbox
from warden.harnesses.claude.dialect import dialect
from warden.hook.answer import answer
from warden.state.situation import CurrentSituation

ROUNDS = 42
_WARM_UP_ROUNDS = 6
_SHIPPED = ("git", "files", "secrets", "infrastructure")
# Ordinary work that comes close to a rule of each guard. The number keeps any cache from answering.
_COMMANDS = (
    "git status file{}",
    "git add -A && git commit -m 'Step {}' && git push origin topic",
    "cat README.md | head -n {}",
    "rm -rf /tmp/scratch-{}",
    "kubectl get pods -n team{}",
    "grep -rn name{} .",
)
_KINDS = ('runs = "tool{} wipe"', 'runs = "git task{} --force"', 'reads = "key{}.pem"', 'writes = "area{}/*"')
_NONE, _FOUR, _HUNDRED, _THOUSAND = "no guard", "four shipped guards", "100 rules", "1,000 rules"
_SEPARATE = "five separate Python hooks, started at once"
_DOWN, _ALONE = ", supervisor down", ", the verdict alone"


def main() -> None:
    print(f"Rules: {ROUNDS} shuffled rounds of {len(_COMMANDS)} ordinary commands")
    with contextlib.ExitStack() as stack:
        boxes = {}
        for name in (_NONE, _FOUR, _HUNDRED, _THOUSAND):
            for state in ("", _DOWN):
                box = boxes[name + state] = stack.enter_context(sandbox())
                _set_up(box, name)
            stack.enter_context(boxes[name].supervised())
            boxes[name].warden("status")  # by its end, the supervisor has run the cases too
        samples = _rounds(boxes)
        for name, box in boxes.items():
            answerer = "fallback" if name.endswith(_DOWN) else "supervisor"
            require_answers(box, answerer, "call", _WARM_UP_ROUNDS + ROUNDS)
    for name, seconds in samples.items():
        times(name, seconds)
    median = {name: percentile(seconds, 50) for name, seconds in samples.items()}
    figure("four shipped guards / none", median[_FOUR] / median[_NONE], "x", at_most=1.1)
    figure(f"the same{_DOWN}", median[_FOUR + _DOWN] / median[_NONE + _DOWN], "x")
    for state in ("", _ALONE, _DOWN):
        figure(
            f"1,000 rules / 100{state}", median[_THOUSAND + state] / median[_HUNDRED + state], "x", at_most=2
        )
    figure("five Python hooks / four shipped guards", median[_SEPARATE] / median[_FOUR], "x")
    figure(f"the same{_DOWN}", median[_SEPARATE] / median[_FOUR + _DOWN], "x")
    if peer := median.get(peers.SAFETY_NET):
        figure("cc-safety-net / four shipped guards", peer / median[_FOUR], "x", at_least=5)
        figure(f"the same{_DOWN}", peer / median[_FOUR + _DOWN], "x", at_least=0.67)
    else:
        print("  cc-safety-net was NOT MEASURED: it needs node and npm.")


def _set_up(box: Sandbox, name: str) -> None:
    for number in range(100):
        file = box.paths.home / "project" / f"part{number % 10}" / f"file{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("pass\n")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "first"]):
        box.git(box.paths.home / "project", *arguments)
    file.write_text("edited = True\n")
    box.warden("install", "--harness", "claude", "--no-service", "--yes")
    if name == _FOUR:
        box.warden("guard", "add", *_SHIPPED, "--yes")
    elif count := {_HUNDRED: 100, _THOUSAND: 1000}.get(name):
        rules = (_KINDS[number % len(_KINDS)].format(number) for number in range(count))
        (box.paths.home / "many").mkdir()
        (box.paths.home / "many" / "guard.toml").write_text(
            'name = "many"\n'
            'cases = [{command = "tool0 wipe", expect = "deny"}, {command = "ls", expect = "pass"}]\n'
            + "".join(f'[[rules]]\n{rule}\nthen = "deny"\n' for rule in rules)
        )
        box.warden("publish", "many", "--yes")
    if name != _NONE and not box.denial("git push --force origin main; tool0 wipe"):
        raise SystemExit(f"With {name}, nothing was denied, so the rules would have nothing to do.")


def _separate_hooks(guarded: Sandbox) -> list[list[str]]:
    """Exits unless each of the five stops its example, and the shipped guards act on that too."""
    home, project = guarded.paths.home, guarded.paths.home / "project"
    (home / ".ssh").mkdir()
    (home / ".ssh/id_rsa").write_text("not a key\n")
    hooks = peers.separate_python_hooks(home)
    for example, hook in hooks.items():
        payload = json.dumps(dialect.shell_call(example, "benchmark", str(project))).encode()
        if _statuses(guarded, [hook], payload) != [2] or not guarded.hook(example, project).stdout:
            raise SystemExit(f"warden and the separate hooks do not both check `{example}`.")
    return list(hooks.values())


def _statuses(box: Sandbox, commands: list[list[str]], payload: bytes) -> list[int]:
    """Runs the hooks side by side, as Claude Code does."""
    started = [
        subprocess.Popen(
            command,
            env=box.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        for command in commands
    ]
    for process in started:
        assert process.stdin
        with process.stdin:
            process.stdin.write(payload)
    return [process.wait() for process in started]


def _rounds(boxes: dict[str, Sandbox]) -> dict[str, list[float]]:
    routes = {name: (box, [box.wired_command()]) for name, box in boxes.items()}
    routes[_SEPARATE] = boxes[_NONE], _separate_hooks(boxes[_FOUR])
    if safety_net := peers.safety_net(boxes[_NONE].paths.home):
        routes[peers.SAFETY_NET] = boxes[_NONE], [safety_net]
    situations = {name: CurrentSituation(box.paths) for name, box in boxes.items() if _DOWN not in name}
    samples: dict[str, list[float]] = {name: [] for name in (*routes, *(n + _ALONE for n in situations))}
    shuffler = random.Random(0)
    for turn in range(_WARM_UP_ROUNDS + ROUNDS):
        for name in shuffler.sample(list(samples), len(samples)):
            box, commands = routes[name.removesuffix(_ALONE)]
            text, is_alone = _COMMANDS[turn % len(_COMMANDS)].format(turn), name.endswith(_ALONE)
            call = dialect.shell_call(text, "benchmark", str(box.paths.home / "project"))
            payload = json.dumps(call | {"tool_use_id": f"{'alone' if is_alone else 'call'}{turn}"}).encode()
            start = time.perf_counter()
            if is_alone:
                answer(situations[name.removesuffix(_ALONE)](), "claude", "before-tool", payload)
            elif any(_statuses(box, commands, payload)):
                raise SystemExit(f"`{text}` should have passed with {name}.")
            samples[name].append(time.perf_counter() - start)
    return {name: seconds[_WARM_UP_ROUNDS:] for name, seconds in samples.items()}

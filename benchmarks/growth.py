"""Ten times the input costs at most ten times as much, and past a limit the refusal is quick."""

import base64
import json
import os
import subprocess
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import psutil

from benchmarks.figures import figure, percentile
from standing_orders import JsonDocument
from warden.coordination import directory
from warden.coordination.entries import event_entry, origin_of, run_id, timestamp
from warden.demo.sandbox import Sandbox, sandbox
from warden.harnesses.claude import entries
from warden.harnesses.claude.dialect import dialect
from warden.hook.answer import answer
from warden.hook.payload import MAX_PAYLOAD_BYTES
from warden.model.event import Event, Moment, ToolCall
from warden.model.verdict import ABSTAIN, Decision, Verdict
from warden.state.situation import CurrentSituation

ROUNDS = 31
FEW_RUNS, MANY_RUNS, ACTIVE_RUNS = 3000, 30_000, 100

Work = Callable[[], object]


def main() -> None:
    sizes()
    stored_runs()
    long_conversation()
    large_calls()


def sizes() -> None:
    print(f"Growth: CPU time at ten times a usual size, median of {ROUNDS}")
    with sandbox() as box:
        box.warden("install", "--harness", "claude", "--no-service", "--yes")
        situation, home = CurrentSituation(box.paths)(), str(box.paths.home)

        def call(moment: str, **fields: object) -> Work:
            payload = json.dumps(dialect.shell_call("", "growth", home) | fields).encode()
            return partial(answer, situation, "claude", moment, payload)

        def heal(scale: int) -> Work:
            hook = {"hooks": [{"type": "command", "command": "guard.sh"}]}
            data = json.dumps({"hooks": {"Stop": [hook] * 30 * scale}}, indent=2).encode()
            return lambda: entries.OwnEntries().mend(JsonDocument.parse(data))

        def write(size: int) -> Work:
            return call(
                "before-tool", tool_name="Write", tool_input={"file_path": "a", "content": "x" * size}
            )

        def shell(text: str) -> Work:
            return call("before-tool", tool_input={"command": text})

        sentence = "Then tidy the notes and check the figures against last month. "
        makers: dict[str, Callable[[int, int], Work]] = {
            "a Write of 20 kB": lambda scale, turn: write(20_000 * scale),
            "a prompt of 500 characters": lambda scale, turn: call(
                "prompt", prompt=f"{sentence * 8 * scale}{turn}"
            ),
            "a shell command of 5 parts": lambda scale, turn: shell(
                " && ".join([f"grep -r x{turn} src"] * 5 * scale)
            ),
            "settings of 4 kB": lambda scale, turn: heal(scale),
        }
        for name, make in makers.items():
            pairs = [(_cpu(make(1, turn)), _cpu(make(10, turn))) for turn in range(ROUNDS)]
            usual, tenfold = (percentile(samples, 50) for samples in zip(*pairs, strict=True))
            figure(name, tenfold / usual, "x", at_most=10)

        print("Past the limits: time and peak memory of the refusal")
        beyond: dict[str, Work] = {
            "a payload over 64 MiB": write(MAX_PAYLOAD_BYTES),
            "a payload a million levels deep": partial(
                answer, situation, "claude", "before-tool", b"[" * 10**6
            ),
            "a shell command of 10 MB": shell("echo x; " * 1_250_000),
            "a shell command 10,000 levels deep": shell("$(" * 10**4 + "x" + ")" * 10**4),
        }
        for name, work in beyond.items():
            seconds = _cpu(work)
            tracemalloc.start()
            refused = "limit" in str(work())
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            verdict = "refused" if refused else "NOT REFUSED"
            print(f"  {name:52} {seconds * 1000:8.1f} ms {peak / 2**20:6.1f} MiB  {verdict}")


def stored_runs() -> None:
    print(f"Stored runs: {MANY_RUNS:,} beside {FEW_RUNS:,}, of which {ACTIVE_RUNS} are today's")
    few, many = _costs_with(FEW_RUNS), _costs_with(MANY_RUNS)
    for name in few:
        is_log = name.startswith("log")
        figure(name, many[name], "MiB" if "memory" in name else "s", at_most=1 if is_log else None)
        figure(f"{name}, many / few", many[name] / few[name], "x", at_most=None if is_log else 1.3)


def _costs_with(runs: int) -> dict[str, float]:
    costs = {}
    with sandbox() as box:
        box.warden("install", "--harness", "claude", "--no-service", "--yes")
        _store_runs(box, runs)
        for start in ("first start", "restart"):
            with box.supervised() as supervisor:
                process, before = psutil.Process(supervisor.pid), -1.0
                while (used := sum(process.cpu_times()[:2])) > before + 0.02:  # until it rests
                    before = used
                    time.sleep(1)
                costs[f"{start}, CPU"] = used
                costs[f"{start}, memory"] = process.memory_info().rss / 2**20
        for options in (["--since", "1d"], ["--denied"]):
            began = time.perf_counter()
            box.warden("log", *options)
            costs[" ".join(["log", *options])] = time.perf_counter() - began
    return costs


def _store_runs(box: Sandbox, count: int) -> None:
    """Written directly, since syncing each would take minutes. One run in a hundred has a denial."""
    root = CurrentSituation(box.paths)().coordination_dir
    directory.prepare(root)
    for folder in ("runs/default", "origins"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    for number in range(count):
        when = time.time() - (number if number < ACTIVE_RUNS else 2 * 86400 + number * 60)
        event = Event("claude", Moment.BEFORE_TOOL, f"c{number}", "/", tool=ToolCall("Bash", command="ls"))
        verdict = ABSTAIN if number % 100 else Verdict(Decision.DENY, "authority", "No.")
        run, origin = run_id(event), origin_of(event) | {"workstream": "default"}
        entry = event_entry(event, verdict, "supervisor") | origin | {"run": run, "time": timestamp(when)}
        file = root / f"runs/default/{run}.jsonl"
        file.write_text(json.dumps(entry | {"at": 0, "marks": {"start": 0}}) + "\n")
        os.utime(file, (when, when))
        (root / f"origins/{run}.json").write_text(json.dumps({"version": 1, **origin}))


def long_conversation(turns: int = 10_000) -> None:
    print(f"One conversation of {turns:,} turns under a pin: CPU time of a turn")
    with sandbox() as box:
        box.warden("install", "--harness", "claude", "--no-service", "--yes")
        situation, home = CurrentSituation(box.paths)(), str(box.paths.home)

        def turn(number: int) -> None:
            call = dialect.shell_call(f"touch notes{number}.txt", "long", home) | {"tool_use_id": str(number)}
            said = {"prompt": f"Save part {number} as a PDF.", "last_assistant_message": "Is that right?"}
            for moment in (Moment.PROMPT, Moment.BEFORE_TOOL, Moment.AFTER_TOOL, Moment.STOP):
                answer(situation, "claude", moment, json.dumps(call | said).encode())

        samples, tenth = [_cpu(partial(turn, number)) for number in range(turns)], turns // 10
        ratio = percentile(samples[-tenth:], 50) / percentile(samples[:tenth], 50)
        figure("last tenth / first tenth, p50", ratio, "x", at_most=1.3)


def large_calls() -> None:
    print("Large calls by the wired command, under a pin and the shipped guards: share of the 14 s deadline")
    rows = [{"id": number, "name": "A name that fills a cell of the sheet"} for number in range(320_000)]
    code = "rows.append({'id': 12, 'name': 'some name here'})\n" * 18_000
    calls: dict[str, tuple[str, object]] = {
        "a 20 MB file for an MCP tool": (
            "mcp__pandadoc__create_document",
            {"file": base64.b64encode(os.urandom(15 << 20)).decode()},
        ),
        "20 MB of rows for an MCP tool": ("mcp__sheets__write_rows", {"rows": rows}),
        "a 900 kB here-document of text": ("Bash", {"command": f"cat > notes.txt <<'END'\n{code}END\n"}),
        "a 900 kB here-document of Python": ("Bash", {"command": f"python3 - <<'END'\n{code}END\n"}),
    }
    with sandbox() as box:
        box.warden("install", "--harness", "claude", "--no-service", "--yes")
        box.warden("guard", "add", "git", "files", "secrets", "infrastructure", "--yes")
        common = dialect.shell_call("", "large", str(box.paths.home))
        prompt = json.dumps(common | {"prompt": "Send the agreement through PandaDoc."}).encode()
        answer(CurrentSituation(box.paths)(), "claude", Moment.PROMPT, prompt)
        with box.supervised():
            for name, (tool, arguments) in calls.items():
                payload = json.dumps(common | {"tool_name": tool, "tool_input": arguments}).encode()
                began = time.perf_counter()
                done = subprocess.run(
                    box.wired_command(), input=payload, env=box.environment, capture_output=True, check=True
                )
                if b"deny" in done.stdout:
                    raise SystemExit(f"warden refused {name}.")
                figure(name, (time.perf_counter() - began) / 14, "x", at_most=0.25)


def _cpu(work: Work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start

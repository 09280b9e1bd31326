"""warden's plugin for Hermes Agent. Written by `warden install`, and restored if it changes.

It runs in Hermes's interpreter, so it imports only the standard library. It is one file, since Hermes goes
on unguarded after an import error. Hermes also runs a tool whose hook raised, so no error may leave here.
"""

import contextlib
import fcntl
import json
import os
import re
import socket
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

INSTALL: dict[str, Any] = {}

_HOME = os.path.expanduser("~")  # read once: a later change to the environment moves nothing
_FILES = {name: os.path.expanduser(path) for name, path in INSTALL.get("files", {}).items()}

_WIRED_HOME = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))

_MOST_REMEMBERED = 4096
_CAPTIONS = ("caption", "content", "text", "body")  # on Telegram, Discord, Slack and WhatsApp
_MOST_WAITING = 50
_LAUNCHER_SECONDS = 15
# A guard may take ten minutes at these moments. With none running, the launcher gives up by itself.
_MORE_SECONDS = {"after-tool": 600, "stop": 600}
_REVIEW_THREAD = "bg-review"  # where a copy of the agent reviews a session, under that session's id
_SUMMARY = "[CONTEXT COMPACTION"

Fields = dict[str, Any]


def ask(moment: str, payload: Fields) -> Fields:
    if not os.path.islink(_FILES["link"]) and moment != "session-start":
        return {}  # warden is not installed here, as the wired command says at a session's start
    request = json.dumps(payload | {"wired_home": _WIRED_HOME}, default=str).encode()
    # A supervisor that hangs may have judged the call. Under the same id, nothing is spent twice.
    id = os.urandom(8).hex()
    try:
        answer = _ask_supervisor(f"1 hermes {moment} {id}\n".encode() + request)
    except OSError:  # it is down or slow, or its address is too long to use without a chdir
        command, variables = [*INSTALL["commands"][moment], id], os.environ | {"HOME": _HOME}
        seconds = _LAUNCHER_SECONDS + _MORE_SECONDS.get(moment, 0)
        try:
            done = subprocess.run(
                command, input=request, capture_output=True, cwd="/", env=variables, timeout=seconds
            )
        except subprocess.TimeoutExpired:
            return _broken(f"its launcher gave no answer in {seconds} s")
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            return _broken(said if said.startswith("warden is") else f"its launcher gave {done.returncode}")
        answer = done.stdout
    return dict(json.loads(answer or b"{}"))


def _ask_supervisor(request: bytes) -> bytes:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(1)
        connection.connect(_FILES["socket"])
        connection.recv(1)  # a supervisor that is alive greets at once
        connection.settimeout(6)
        connection.sendall(request)
        connection.shutdown(socket.SHUT_WR)
        answer = b"".join(iter(lambda: connection.recv(65536), b""))
    if not answer.endswith(b"\0"):
        raise ConnectionError("the answer was cut short")
    return answer[:-1].lstrip()  # each space said that a long guard was still running


def _broken(trouble: str) -> Fields:
    if os.path.exists(_FILES["fail_open"]) or not os.path.islink(_FILES["link"]):
        return {}
    if not trouble.startswith("warden is"):
        trouble = (
            f"warden is broken: {trouble}. In a terminal, run `warden status`. "
            f"Until then, this lets tool calls through unguarded: touch {INSTALL['files']['fail_open']}"
        )
    return {"action": "block", "message": trouble}


def _internal(module: str, function: str, *arguments: Any) -> Any:
    """What one of Hermes's own functions returns, or None: they are no stable interface."""
    with contextlib.suppress(Exception):
        return getattr(sys.modules[module], function)(*arguments)
    return None


def _caption(event: Any, text: str) -> str:
    """Hermes puts an attached file's text first. The service's own message shows how much of it was typed."""
    raw = getattr(event, "raw_message", None)
    given = (raw.get(name) if isinstance(raw, dict) else getattr(raw, name, None) for name in _CAPTIONS)
    caption = next((each.strip() for each in given if isinstance(each, str) and each.strip()), "")
    return "\n\n".join(text.split("\n\n")[-1 - caption.count("\n\n") :]) if caption else ""


class Session:
    """What Hermes says once, at a prompt, and leaves out of the events that follow."""

    def __init__(self, conversation: str, **agent: Any) -> None:
        self.fields = {"conversation": conversation, **agent}
        self.messages: int | None = None  # how many the last turn began with
        self.summaries: int | None = None  # a hash of those among them that compactions have left
        self.owed: Fields = {"context": [], "notice": []}  # until Hermes gives a chance to pass them on
        # Sent while the agent worked: `heard` once warden has it, and `spent` once a call has followed.
        self.waiting: list[Fields] = []
        self._hearing = threading.Lock()
        self.begin_turn({})

    def begin_turn(self, hook: Fields, prompt: str = "") -> None:
        def context(name: str) -> Any:
            return _internal("gateway.session_context", "get_session_env", f"HERMES_SESSION_{name}")

        self.task, self.refusal, self.denials = hook.get("task_id"), "", set[str]()
        self.sent_back, self.accepted_reply = False, None
        self.questions: dict[str, Fields] = {}  # by call, until the other hooks have had their say
        self.fields |= {
            "turn_id": hook.get("turn_id"),
            "platform": hook.get("platform") or context("PLATFORM"),
            "sender_id": hook.get("sender_id") or context("USER_ID"),
            "chat_id": context("CHAT_ID"),
            "message_id": context("MESSAGE_ID"),
            "session_key": context("KEY"),
            "opening": prompt[:100],
        }
        self.fields["lets_anyone_in"] = _lets_anyone_in(self.fields["platform"])

    def ask(self, moment: str, **fields: Any) -> Fields:
        answer = ask(moment, {**self.fields, "cwd": self._folder(fields.get("tool_name")), **fields})
        self.owed["context"].append(answer.get("context"))
        self.owed["notice"].append(answer.get("notice") or answer.get("systemMessage"))
        return answer

    def hear_waiting(self, *, before_call: bool = False) -> None:
        """Hermes has no hook for a message that it steers into a turn, or queues behind its sub-agents."""
        with self._hearing:
            for message in list(self.waiting):
                if not message.get("heard"):
                    self.ask("prompt", **message["fields"])
                message.update(heard=True, spent=before_call or message.get("spent"))

    def take_waiting(self, prompt: str) -> Fields:
        """What is known of this prompt, if it had to wait. Messages before it are heard first."""
        with self._hearing:
            while self.waiting:
                message = self.waiting.pop(0)
                if prompt.rstrip().endswith(message["fields"]["prompt"]):
                    # Heard again, an approval that was spent would count twice.
                    return {**_pick(message["fields"], "sender_id"), "repeated": bool(message.get("spent"))}
                if not message.get("heard"):
                    self.ask("prompt", **message["fields"])
        return {}

    def take(self, kind: str) -> str:
        texts, self.owed[kind] = self.owed[kind], []
        return "\n\n".join(dict.fromkeys(filter(None, texts)))

    def _folder(self, tool: str | None) -> str:
        """The agent's `cd` lasts from call to call, and never moves Hermes's own process."""
        keys = [_internal("tools.approval", "get_current_session_key", "")] if tool == "terminal" else []
        for key in filter(None, [*keys, self.task]):
            if folder := _internal("tools.terminal_tool", "get_session_cwd", key):
                return str(folder)
        with contextlib.suppress(OSError):
            started = _internal("tools.file_tools", "_resolve_base_dir", self.task or "default")
            return str(started or os.getcwd())
        return ""


class Hooks:
    """Each public method is the Hermes hook of that name."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self._sessions: dict[str, Session] = {}  # by session id, by task id and by the chat's session key
        self._lock = threading.Lock()
        self._thread = threading.local()
        self.asker = _guarded(self._put_question)
        # Messages that could pass for a voice note, and files' captions, each after its sender.
        self._typed: deque[tuple[str, str]] = deque(maxlen=_MOST_WAITING)

    def pre_llm_call(self, hook: Fields) -> Fields | None:
        message, id = hook.get("user_message"), hook.get("session_id") or ""
        parts = message if isinstance(message, list) else [{"text": message}]
        prompt = "\n".join(part.get("text") or "" for part in parts if isinstance(part, dict))
        session = self._known(id, hook.get("turn_id")) or Session(id)
        if threading.current_thread().name == _REVIEW_THREAD:
            session, id = Session(session.fields["conversation"], agent_id=_REVIEW_THREAD), ""
        session.begin_turn(hook, prompt)
        waited = session.take_waiting(prompt)
        session.fields |= _pick(waited, "sender_id")
        self._remember(
            session, id, session.task, "agent_id" not in session.fields and session.fields["session_key"]
        )
        self._thread.session = session
        self._ask_last()
        before, history = session.messages, hook.get("conversation_history") or ()
        # A long turn can leave more messages after a compaction than it began with.
        summaries = hash(tuple(text for each in history if _SUMMARY in (text := str(each.get("content")))))
        is_compacted = len(history) < (before or 0) or summaries != session.summaries
        session.messages, session.summaries = len(history), summaries
        if "agent_id" not in session.fields and is_compacted:
            first = "startup" if hook.get("is_first_turn") else "resume"
            session.ask("session-start", start_reason=first if before is None else "compact")
        sender = session.fields["sender_id"]
        typed = [text for who, text in list(self._typed) if who == sender and text in prompt]
        # Hermes cannot refuse a turn, so a turn that was refused gets no tools.
        session.refusal = session.ask("prompt", prompt=prompt, typed=typed, **waited).get("refusal", "")
        context = session.take("context")
        return {"context": context} if context else None

    def pre_tool_call(self, hook: Fields) -> Fields | None:
        session = self._session(hook)
        self._root(session).hear_waiting(before_call=True)
        if session.refusal:
            answer = {"action": "block", "message": session.refusal}
        else:
            answer = session.ask("before-tool", **_pick(hook, "tool_name", "args", "tool_call_id"))
        if answer.get("action") == "approve" and not self._can_ask():
            answer = {"action": "block", "message": answer["otherwise"]}
        if answer.get("action") == "block":
            session.denials.add(answer["message"])
            return _pick(answer, "action", "message")
        if answer.get("action") == "approve" or session.questions:
            session.questions[_call(hook)] = _pick(answer, "action", "message", "rule_key")
        return None

    def _put_question(self, hook: Fields) -> Fields | None:
        """Hermes obeys the first hook that answers. So a block comes early, and a question last."""
        questions = self._session(hook).questions
        return (questions and questions.get(_call(hook))) or None

    def _ask_last(self) -> None:
        with contextlib.suppress(Exception):  # a new list, as another turn may be going through the old one
            hooks = self._context._manager._hooks
            hooks["pre_tool_call"] = sorted(hooks["pre_tool_call"], key=lambda each: each is self.asker)

    def post_tool_call(self, hook: Fields) -> None:
        session = self._session(hook)
        if hook.get("error_message") not in session.denials:
            session.ask("after-tool", **_pick(hook, "tool_name", "args", "tool_call_id", "result", "status"))
        self._root(session).hear_waiting()

    def transform_tool_result(self, hook: Fields) -> str | None:
        result = hook.get("result")
        # A call without an id was made by a script, which expects the bare result.
        context = hook.get("tool_call_id") and isinstance(result, str) and self._session(hook).take("context")
        if not context:
            return None
        # Hermes parses a result to learn whether an edit was made, so JSON stays JSON.
        with contextlib.suppress(ValueError, TypeError):
            return json.dumps(json.loads(str(result)) | {"hook_context": context}, ensure_ascii=False)
        return f"{result}\n\n{context}"

    def subagent_start(self, hook: Fields) -> None:
        turn, id = hook.get("parent_turn_id"), hook["child_session_id"]
        parent_id = hook.get("parent_session_id")
        parent = self._known(parent_id, turn) or self._session({"session_id": parent_id})
        agent = {"agent_id": hook.get("child_subagent_id") or id, "agent_name": hook.get("child_role")}
        child = Session(parent.fields["conversation"], **agent)
        self._remember(child, id)
        child.ask("subagent-start", turn_id=turn)

    def pre_verify(self, hook: Fields) -> Fields | None:
        """Hermes asks this only in a turn that edited files."""
        session, reply = self._session(hook), hook.get("final_response")
        if reason := self._objection(session, reply):
            session.sent_back = True
            return {"action": "continue", "message": reason}
        session.accepted_reply = reply
        return None

    def transform_llm_output(self, hook: Fields) -> str | None:
        session, reply = self._session(hook), hook.get("response_text")
        reason = self._objection(session, reply, final=True) if session.accepted_reply is None else ""
        added = [text for text in (reason, session.take("notice")) if text]
        return "\n\n".join([str(reply), *added]) if added else None

    def on_session_end(self, hook: Fields) -> None:
        """Despite its name, after every turn."""
        session = self._session(hook)
        if session.fields.get("agent_id") != _REVIEW_THREAD:
            self._remember(session, hook.get("session_id"))

    def _objection(self, session: Session, reply: Any, *, final: bool = False) -> str:
        if "agent_id" in session.fields:
            return ""
        answer = session.ask("stop", reply=reply, stopped_before=session.sent_back, final=final)
        return str(answer.get("refusal", ""))

    def _note(self, event: Any, key: str, *, is_busy: bool) -> None:
        text, session = (event.text or "").strip(), self._sessions.get(key)
        if is_file := text.startswith("[Content of "):
            text = _caption(event, text)
        if (is_file and text) or (text.startswith('"') and '"' in text[1:]):
            self._typed.append((event.source.user_id, text))
        if steer := re.match(r"(?i)/steer(?:@\S+)?\s+", text):
            text = text[steer.end() :]
        elif not is_busy or text.startswith("/"):
            return
        # A "yes" to Hermes's own question approves one call, and lifts no ban.
        if session and text and not _internal("tools.approval", "has_blocking_approval", key):
            sender = {"sender_id": event.source.user_id, "message_id": event.message_id}
            fields = {"prompt": text, "opening": text[:100], "typed": [text], **sender}
            session.waiting.append({"fields": fields})
            del session.waiting[:-_MOST_WAITING]

    def _root(self, session: Session) -> Session:
        """The session of the chat itself, for which a sub-agent works."""
        return self._sessions.get(session.fields["conversation"]) or session

    def _known(self, id: str | None, turn: str | None) -> Session | None:
        """A compaction can give the session a new id, after the turn's id was made from the old one."""
        return self._sessions.get(id or "") or self._sessions.get((turn or "").partition(":")[0])

    def _session(self, hook: Fields) -> Session:
        id, current = hook.get("session_id") or "", getattr(self._thread, "session", None)
        if threading.current_thread().name == _REVIEW_THREAD:
            id = ""
        found = self._sessions.get(hook.get("task_id") or "") or self._sessions.get(id) or current
        if found is None:  # the plugin was loaded again in the middle of a turn
            found = Session(id or hook.get("task_id") or "")
            found.begin_turn(hook)
            self._remember(found, id, found.task)
        return found

    def _remember(self, session: Session, *keys: Any) -> None:
        with self._lock:
            for key in filter(None, keys):
                self._sessions.pop(key, None)
                self._sessions[key] = session
            while len(self._sessions) > _MOST_REMEMBERED:
                del self._sessions[next(iter(self._sessions))]

    def _can_ask(self) -> bool:
        """Under --yolo Hermes approves unasked. And a question would cancel a later hook's block."""
        with contextlib.suppress(Exception):
            return (
                hasattr(sys.modules["tools.approval"], "request_tool_approval")
                and _internal("tools.approval", "is_approval_bypass_active") is False
                and self._context._manager._hooks["pre_tool_call"][-1] is self.asker
            )
        return False


class Chat:
    """The gateway's messages before they become prompts: those to a busy agent, and `/warden`."""

    def __init__(self, note: Callable[..., None]) -> None:
        self._note = note
        self._tickets: dict[str, Fields] = {}

    def pre_gateway_dispatch(self, hook: Fields) -> Fields | None:
        event, gateway, deaf = hook["event"], hook["gateway"], Path(_FILES["deaf"])
        try:
            if adapter := gateway._adapter_for_source(event.source):
                self._listen(gateway, adapter)
            if gateway._is_user_authorized(event.source):  # Hermes has yet to turn strangers away
                self._note(event, gateway._session_key_for_source(event.source), is_busy=False)
            with contextlib.suppress(OSError):
                deaf.unlink()
        except (AttributeError, TypeError):  # these are no stable interface, so `warden status` is told
            with contextlib.suppress(OSError):
                deaf.touch(0o600)
        if event.get_command() != "warden":
            return None
        # Hermes gives a command's handler no sender, so the message is swapped for a ticket.
        self._tickets = dict(list(self._tickets.items())[-100:])
        self._tickets[ticket := os.urandom(16).hex()] = self._payload(event)
        return {"action": "rewrite", "text": f"/warden {ticket}"}

    async def handle(self, text: str) -> str:
        if payload := self._tickets.pop(text, None):
            return await self._relay(payload)
        if "gateway.run" in sys.modules:
            return "warden cannot tell who sent that, so nothing was done."
        return await self._relay({"platform": "cli", "prompt": text})

    def _listen(self, gateway: Any, adapter: Any) -> None:
        """A message to a busy session skips every hook, and even a plugin's command goes to the model."""
        usual, refusal_of = adapter._busy_session_handler, gateway._check_slash_access
        if hasattr(usual, "is_wardens"):
            return
        if not callable(usual):
            raise TypeError("Hermes has set no handler")

        async def handler(event: Any, key: str) -> Any:
            if event.internal or not gateway._is_user_authorized(event.source):
                return await usual(event, key)
            if event.get_command() != "warden":
                with contextlib.suppress(Exception):
                    self._note(event, key, is_busy=True)
                return await usual(event, key)
            reply = refusal_of(event.source, "warden") or await self._relay(self._payload(event))
            thread = {"thread_id": event.source.thread_id} if event.source.thread_id else None
            await adapter.send(event.source.chat_id, reply, metadata=thread)
            return True

        vars(handler)["is_wardens"] = True
        adapter._busy_session_handler = handler

    def _payload(self, event: Any) -> Fields:
        source, platform = event.source, event.source.platform.value
        sender = {"platform": platform, "sender_id": source.user_id, "chat_id": source.chat_id}
        return sender | {
            "session_key": f"agent:main:{platform}:{source.chat_type}",
            "prompt": event.get_command_args(),
            "lets_anyone_in": _lets_anyone_in(platform),
        }

    async def _relay(self, payload: Fields) -> str:
        import asyncio  # Hermes has it loaded, and warden's probe does not need it

        command = ["/bin/sh", _FILES["launcher"], "hermes", "chat"]
        given = json.dumps(payload | {"wired_home": _WIRED_HOME}).encode()
        done = await asyncio.to_thread(subprocess.run, command, input=given, capture_output=True, cwd="/")
        return done.stdout.decode() or "warden gave no answer. On the agent's machine, run `warden status`."


def _lets_anyone_in(platform: Any) -> bool:
    def given(key: str) -> set[str]:
        values = (os.environ.get(f"{each}_{key}".upper(), "") for each in (platform, "gateway"))
        return {word.strip().lower() for value in values for word in value.split(",")}

    return "*" in given("ALLOWED_USERS") or not given("ALLOW_ALL_USERS").isdisjoint(("1", "true", "yes"))


def _call(hook: Fields) -> str:
    return repr(_pick(hook, "tool_name", "tool_call_id", "args"))


def _pick(fields: Fields, *names: str) -> Fields:
    return {name: fields[name] for name in names if name in fields}


def _leave_receipt() -> None:
    """Proof for warden that this process has this plugin: a file that stays locked while it lives."""
    receipt = Path(_FILES["receipts"], f"{os.getpid()}.json")
    receipt.parent.mkdir(mode=0o700, exist_ok=True)
    for other in receipt.parent.glob("*.json"):
        with contextlib.suppress(OSError), other.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            other.unlink()
    staged = receipt.with_suffix(".new")
    descriptor = os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.write(descriptor, json.dumps({"version": 1, "plugin": INSTALL["digest"]}).encode())
        staged.replace(receipt)
    except OSError:
        os.close(descriptor)
        raise


def _guarded(method: Callable[[Fields], Any]) -> Callable[..., Any]:
    def callback(**hook: Any) -> Any:
        with contextlib.suppress(OSError):
            if not Path(_FILES["receipts"], f"{os.getpid()}.json").exists():
                _leave_receipt()
            Path(_FILES["last_call"]).touch(0o600)
        try:
            return method(hook)
        except Exception as error:
            closed = method.__name__ in ("pre_tool_call", "_put_question")
            return (_broken(f"its plugin raised {type(error).__name__}") or None) if closed else None

    return callback


def register(context: Any) -> None:
    hooks = Hooks(context)
    for name in vars(Hooks):
        if not name.startswith("_"):
            context.register_hook(name, _guarded(getattr(hooks, name)))
    context.register_hook("pre_tool_call", hooks.asker)
    chat = Chat(hooks._note)
    context.register_hook("pre_gateway_dispatch", _guarded(chat.pre_gateway_dispatch))
    context.register_command("warden", chat.handle, description="Status, alerts, pause, resume and undo")
    with contextlib.suppress(OSError):
        _leave_receipt()
    # warden vouches for this file alone, so no compiled copy is left to be run in its place.
    with contextlib.suppress(OSError):
        for compiled in Path(__file__).with_name("__pycache__").glob("__init__.*"):
            compiled.unlink()
            compiled.parent.rmdir()


if __name__ == "__main__":  # warden's probe: a moment as the argument, and a payload on standard input
    print(json.dumps(ask(sys.argv[1], json.load(sys.stdin))))

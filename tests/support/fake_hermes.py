"""Loads the installed plugin as Hermes does, and calls its hooks with Hermes's arguments."""

import importlib.util
from types import SimpleNamespace

from warden.harnesses.hermes import program


class FakeHermes:
    def __init__(self, home):
        self._manager = SimpleNamespace(_hooks={})
        self.commands = {}
        spec = importlib.util.spec_from_file_location("hermes_plugins.warden", program.plugin_file(home))
        self.plugin = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(self.plugin)
        self.plugin.register(self)

    def register_hook(self, name, callback):
        self._manager._hooks.setdefault(name, []).append(callback)

    def register_command(self, name, handler, description):
        self.commands[name] = handler

    def fire(self, name, **fields):
        """All of its callbacks run, and the first answer counts."""
        answers = [callback(**{"session_id": "s1", **fields}) for callback in self._manager._hooks[name]]
        return next((each for each in answers if each is not None), None)

    def prompt(self, text="hello", **fields):
        turn = {"task_id": "t1", "turn_id": "s1:t1:1", "platform": "cli", "is_first_turn": True}
        return self.fire("pre_llm_call", **{**turn, "user_message": text, **fields})

    def shell(self, command, **fields):
        call = {"task_id": "t1", "tool_call_id": "c1", "tool_name": "terminal", "args": {"command": command}}
        return self.fire("pre_tool_call", **{**call, **fields})

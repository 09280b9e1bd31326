"""Which rules a call matches."""

import os
from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

from warden import harnesses
from warden.analysis import wildcards
from warden.analysis.commands.disk import Disk, absolute, located
from warden.analysis.commands.invocation import Invocation, invocations
from warden.analysis.commands.result import Step
from warden.analysis.patterns import commands, paths, targets
from warden.analysis.patterns.searches import Search
from warden.analysis.patterns.targets import Target
from warden.analysis.shell import UNKNOWN
from warden.analysis.wildcards import decide
from warden.gate import tool_patterns
from warden.gate.context import Context
from warden.gate.effects import effect_of
from warden.guards.rules import conditions
from warden.guards.rules.index import Rules
from warden.guards.rules.model import PATH_KEYS, Rule
from warden.guards.rules.output import Flow
from warden.model.event import Event, texts_in
from warden.state.situation import Situation


class Match(NamedTuple):
    rule: Rule
    step: Step
    path: str = ""  # the file that matched, if the rule is about files


class Scene:
    """One tool call. What a rule asks about it is worked out once, and only when one asks."""

    def __init__(self, situation: Situation, event: Event, began_in: str, context: Context | None) -> None:
        self.event, self.table, self.disk = event, situation.commands, Disk()
        self.home, self._began_in = str(situation.paths.home), began_in
        known = situation.paths, situation.policy, situation.coordination_dir
        context = context or Context(*known, get_commands=lambda: self.table, harnesses=harnesses.KNOWN)
        self.effect = effect_of(event, context)
        self.tool_names = tool_patterns.names_of(event.tool) if event.tool else set()
        is_listing = event.tool and event.tool.kind == "Glob"  # it is given a path, but reads no file
        steps = [each._replace(accesses=()) for each in self.effect.steps] if is_listing else None
        self.steps = [_Step(self, step) for step in steps or self.effect.steps]

    @cached_property
    def roots(self) -> paths.Roots:
        home = self.disk.resolve(self.home)
        project = self.disk.resolve(self._began_in) if self._began_in.startswith("/") else ""
        return paths.Roots(home, paths.project_around(project, home))

    @cached_property
    def flow(self) -> Flow:
        return Flow(self.effect.steps)

    def touched(self) -> list[str]:
        """The folders that it works in and the files that it names, as far as they can be told."""
        event, tool = self.event, self.event.tool
        named = [*tool.reads, *(write.path for write in tool.writes)] if tool else []
        found = [self._began_in, event.folder, *(os.path.join(event.folder, path) for path in named)]
        found += [*self.effect.reads, *self.effect.paths]
        found += [
            each.folder for each, step in zip(self.steps, self.effect.steps, strict=True) if step.is_local
        ]
        return [os.path.dirname(each.partition(UNKNOWN)[0]) if UNKNOWN in each else each for each in found]

    def matches(self, rules: Rules) -> Iterator[Match]:
        for step in self.steps:
            for number in sorted(step.candidates(rules)):
                if match := step.match(rules[number]):
                    yield match


class _Step:
    def __init__(self, scene: Scene, step: Step) -> None:
        self._scene, self._step = scene, step
        self.calls: list[Invocation] = [*invocations(step.command, scene.table)] if step.command.words else []
        self._keys = {key for call in self.calls for key in commands.keys_of_call(call)}
        self._files: dict[tuple[str, bool], dict[str, list[tuple[str, Target]]]] = {}

    def candidates(self, rules: Rules) -> set[int]:
        numbers = rules.under("runs", self._keys) | rules.under("tool", ["", *self._scene.tool_names])
        for key in PATH_KEYS if self._step.accesses else ():
            for subject, only_named in ((key, False), (f"named {key}", True)):
                if rules.has(subject):
                    numbers |= rules.under(subject, self._files_by_key(key, only_named))
        return numbers

    def match(self, rule: Rule) -> Match | None:
        names = self._scene.tool_names
        if rule.tool and not decide(rule.tool, lambda pattern: _names_tool(pattern, names)):
            return None
        if (rule.runs and not self._runs(rule.runs)) or self._runs(rule.unless):
            return None
        path = ""
        for key in PATH_KEYS:
            if getattr(rule, key) and not (path := self._matching_file(rule, key)):
                return None
        return Match(rule, self._step, path) if self._meets_conditions(rule) else None

    def _runs(self, patterns: tuple[str, ...]) -> bool:
        return any(decide(patterns, partial(commands.fits, call=call)) for call in self.calls)

    def _matching_file(self, rule: Rule, key: str) -> str:
        scene, patterns = self._scene, getattr(rule, key)
        if any(call.rehearsals for call in self.calls) and not self._step.command.redirects:
            return ""
        files = self._files_by_key(key, bool(rule.where))
        keys = dict.fromkeys(k for each in patterns if each[0] != "!" for k in paths.keys_of_pattern(each))
        for file, target in (pair for each in keys for pair in files.get(each, ())):
            if (
                rule.recursive in (None, target.is_recursive)
                and (not rule.where or paths.place_of(target.path, scene.roots) in rule.where)
                and decide(patterns, partial(paths.fits, path=file, roots=scene.roots))
                and not (
                    key == "reads" and self._search and not self._search.shows(file, target.path, scene.disk)
                )
            ):
                return file.removesuffix(f"/{paths.ANY_FILE}")
        return ""

    def _files_by_key(self, key: str, only_named: bool) -> dict[str, list[tuple[str, Target]]]:
        """Each file that the step reads, writes or deletes, under the index's keys for its names."""
        if (key, only_named) not in self._files:
            scene, filed = self._scene, self._files.setdefault((key, only_named), {})
            search = self._search if key == "reads" else None
            for target in targets.named(self._step, key, scene.disk, scene.home):
                files = [target.path] if only_named else targets.found(target, search, scene.roots)
                below = f"{target.path}/"
                for file in dict.fromkeys(files):
                    # A folder's own names are filed once, with the folder.
                    is_below = file.startswith(below) and not file.endswith(paths.ANY_FILE)
                    for each in paths.keys_of_path(file[len(target.path) :] if is_below else file):
                        filed.setdefault(each, []).append((file, target))
        return self._files[key, only_named]

    @cached_property
    def _search(self) -> Search | None:
        tool = self._scene.event.tool
        if tool and not self.calls:
            return Search.of_tool(tool)
        return Search.of_command(self._step.command, self._scene.table)

    def _meets_conditions(self, rule: Rule) -> bool:
        def has(pattern: str) -> bool:
            is_there = conditions.exists(pattern.removeprefix("!"), self.folder, self._scene.roots)
            return is_there != pattern.startswith("!")

        return (
            all(map(has, rule.exists))
            and rule.remote in (None, not self._step.is_local)
            and (rule.shown is None or rule.shown == self._is_shown(rule))
            and (not rule.branch or _any_fits(rule.branch, [self._branch] if self._branch else []))
            and (not rule.text or _any_fits(rule.text, self._texts))
            and (
                not rule.sql
                or any(
                    decide(rule.sql, partial(conditions.starts, words=words))
                    for words in conditions.statements(self._texts)
                )
            )
        )

    def _is_shown(self, rule: Rule) -> bool:
        scene = self._scene
        return scene.flow.shows(
            self._step,
            lambda taker: _Step(scene, taker)._runs(rule.unless),
            lambda file: decide(rule.reads, partial(paths.fits, path=file, roots=scene.roots)),
        )

    @cached_property
    def _texts(self) -> list[str]:
        command, tool = self._step.command, self._scene.event.tool
        if self.calls:
            return [*self.calls[0].texts, command.input.text]
        return list(texts_in(dict(tool.arguments))) if tool and tool.command is None else []

    @cached_property
    def folder(self) -> str:
        """Where it works: after `git -C`, and for a file tool, beside its file."""
        command, folder = self._step.command, self._step.command.folder
        rule = self._scene.table.rule(command.program)
        for option in self.calls[0].options if rule and self.calls else ():
            if rule and option.name in rule.chdir and option.value and (option.is_global or not rule.records):
                folder = absolute(option.value, folder)
        for access in self._step.accesses[:1] if not command.words else ():
            folder = os.path.dirname(located(access, self._scene.home))
        return self._scene.disk.resolve(folder) if folder.startswith("/") else folder

    @cached_property
    def _branch(self) -> str:
        tree = conditions.work_tree(self.folder) if self._step.is_local else None
        if not tree:
            return ""
        branch = conditions.branch_in(tree[1])
        for earlier in self._scene.steps[: self._scene.steps.index(self)]:
            moved = earlier.calls and conditions.switches_to(earlier.calls[0], earlier.folder)
            if moved and conditions.work_tree(earlier.folder) == tree:
                branch = moved
        return branch


def _names_tool(pattern: str, names: set[str]) -> bool:
    return any(tool_patterns.matches(choice, names) for choice in wildcards.choices(pattern))


def _any_fits(patterns: tuple[str, ...], texts: list[str]) -> bool:
    """A list of exceptions alone stands for everything else."""
    patterns = ("*", *patterns) if patterns[0].startswith("!") else patterns
    return any(decide(patterns, partial(wildcards.matches, text=text)) for text in texts)

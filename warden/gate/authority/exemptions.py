"""What a ban still allows: the agent's own notes, and the checks and the code that the owner asked for."""

import os
import re
import shlex

from rollback.links import real_path
from warden.analysis.commands.result import Step
from warden.gate.context import Context
from warden.gate.effects import CallEffect, Effect, shell_effect
from warden.gate.exchange import last_exchange
from warden.model.event import Event
from warden.model.harness import folder_pattern

_NAME = r"(?:tests?|specs?|e2e|check|lint|typecheck|type-check|verify|validate|vet|clippy|nextest|build)"
# These are compiled when first used, since most calls meet no ban.
_CHECK = rf"""(?x)
    (?:(?:npx|bunx|uvx|(?:uv|poetry|pipenv|pdm|hatch)\ run|(?:bundle|pnpm|npm)\ exec|pnpm|yarn|php
            |python[\d.]*\ -m)\ (?:-\S+\ )*(?:\S*/)?)?
    (?:pytest|unittest|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|pest|ctest|bats|mypy|pyright|tsc|eslint
        |flake8|pylint|rubocop|shellcheck|golangci-lint|cypress\ run|node\ --test
        |(?:python[\d.]*\ )?(?:\S*/)?(?:run[-_]?)?tests?(?:_\w+)?\.(?:sh|py)
        |(?:npm|pnpm|yarn|bun|deno|go|cargo|make|just|mise|task|rake|rails|mix|mvnw?|gradlew?|dotnet|swift|sbt
            |bazel|flutter|dart|zig|composer|playwright|ruff|turbo|nx|artisan|(?:python[\d.]*\ )?manage\.py)
            \ (?:(?:-[CwF]\ \S+|--(?:filter|prefix)\ \S+|-\S+|run)\ )*{_NAME}(?:[:_-][\w:-]+)?
    )(?:\ |$)"""
_REWRITING = r"(?i)[ :-](?:fix|write|update[\w-]*|[\w-]*-update|bless|deploy|publish|install)\b| -u\b"
# A review needs these. Each has the words by which the owner asks for it; a fetch changes no working file.
_GETTING_CODE = {
    r"git fetch(?: (?:[\w./][\w./-]*|--all|--tags|-q))*": "",
    r"git pull(?: (?:[\w./][\w./-]*|--ff-only))*": r"pull(?! request)",
    r"(?:gh pr|glab mr) checkout \S+": r"check ?out",
}
_KEEPING_NOTES = ("mkdir", "touch", "tee")


def is_exempt(found: CallEffect, may_check: bool, event: Event, context: Context) -> bool:
    """Each part of a command has to pass, so that nothing else comes through beside a test run."""
    call, harness = event.tool, context.harnesses.by_name.get(event.harness)
    if not (call and harness) or found.limit:
        return False
    if call.name == harness.memory_tool:
        return True
    others = [step for step in found.steps if not _gets_code(step, event, context)]
    if len(others) < len(found.steps):
        return not any(each.changes_files for step in others for each in step.accesses) and all(
            _passes(step, may_check, event, context) for step in others
        )
    if not all(is_note(path, event, context) for path in found.paths):
        return False
    if call.command is None:
        return bool(call.writes and found.paths)
    return bool(found.steps) and all(_passes(step, may_check, event, context) for step in found.steps)


def _passes(step: Step, may_check: bool, event: Event, context: Context) -> bool:
    command = step.command
    words = [word.text for word in command.words]
    if not step.is_local or step.code:
        return False
    if not words or command.is_wrapper or command.program in _KEEPING_NOTES:
        return True
    if shell_effect(shlex.join(words), event.folder, context).effect is Effect.READ:
        return True
    text = " ".join([command.program, *words[1:]])
    if command.program == "make" and not all(re.match(rf"{_NAME}|-|\w+=", word) for word in words[1:]):
        return False  # each word is a target of its own
    is_check = re.match(_CHECK, text) and not re.search(_REWRITING, text)
    return may_check and bool(is_check or _was_named(" ".join(words), event, context))


def _gets_code(step: Step, event: Event, context: Context) -> bool:
    text = " ".join(word.text for word in step.command.words)
    verb = next((verb for form, verb in _GETTING_CODE.items() if re.fullmatch(form, text)), None)
    redirected = any(each.writes and each.target.text != os.devnull for each in step.command.redirects)
    if verb is None or redirected or not step.is_local:
        return False
    if not verb:
        return True
    request = last_exchange(context.coordination_dir, event.conversation_key).request
    return bool(re.search(rf"(?i)(?:^|[.,;:!] |\b(?:and|please|you) )(?:git )?{verb}\b", request))


def _was_named(command: str, event: Event, context: Context) -> bool:
    request = last_exchange(context.coordination_dir, event.conversation_key).request
    return bool(re.search(rf"\b[Rr]un [`'\"]?{re.escape(command)}(?![\w/-]|\.\w)", request))


def is_note(path: str, event: Event, context: Context) -> bool:
    harness = context.harnesses.by_name[event.harness]
    places = (
        folder_pattern(root, place)
        for place in harness.notes
        for root in (
            [real_path(event.project or "/")] if place.startswith("./") else context.homes_of(harness)
        )
    )
    return any(re.fullmatch(rf"{place}(?:/[^\0]+\.(?:md|json))?", path) for place in places)

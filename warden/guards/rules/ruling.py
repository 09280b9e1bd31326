"""What the rules that a call matches make of it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from warden import harnesses
from warden.analysis.commands.result import CallEffect
from warden.analysis.quoting import backticked
from warden.base.paths import Paths
from warden.gate.context import Context
from warden.guards.manifest import Guard
from warden.guards.rules.matching import Match, Scene
from warden.model.event import Event, Moment
from warden.model.verdict import ABSTAIN, Decision, Verdict, combine
from warden.state.situation import Situation


class Ruling(NamedTuple):
    event: Event
    matches: Sequence[Match] = ()
    effect: CallEffect | None = None

    @classmethod
    def of(
        cls,
        situation: Situation,
        guards: Iterable[Guard],
        event: Event,
        began_in: str,
        context: Context | None = None,
    ) -> "Ruling":
        """`began_in` is the conversation's first folder. The gates' `context` has read the call already."""
        rules = [guard.rules for guard in guards if guard.rules]
        if not (rules and event.tool and event.moment in (Moment.BEFORE_TOOL, _moment_for_notes(event))):
            return cls(event)
        scene = Scene(situation, event, began_in, context)
        return cls(event, [match for each in rules for match in scene.matches(each)], scene.effect)

    def relaxed(self, lines: Mapping[str, str]) -> "Ruling":
        """With the lines of warden.toml's `[rules]` applied."""
        changed = (
            each._replace(rule=each.rule._replace(then=lines.get(each.rule.id, each.rule.then)))
            for each in self.matches
        )
        return self._replace(matches=[each for each in changed if each.rule.then != "off"])

    def verdict(self, paths: Paths) -> Verdict:
        """Of all but the `keep` rules."""
        event, verdicts = self.event, dict[str, Verdict]()
        for match in self.matches:
            rule = match.rule
            guard = rule.id.partition(".")[0]
            if rule.id in verdicts:
                continue
            if rule.then == "note" and event.moment is _moment_for_notes(event):
                verdicts[rule.id] = Verdict(context=f"Guard {guard}: {self._said(match)}")
            elif rule.then in ("deny", "ask") and event.moment is Moment.BEFORE_TOOL:
                reason = f"Guard {guard}: {self._said(match)} {self._way_out(match, paths)}"
                question = f"The guard {guard} asks first (rule {rule.id}). {rule.say.strip()}"
                verdicts[rule.id] = Verdict(Decision(rule.then), f"guard {guard}", reason, question=question)
        return combine(verdicts.values())

    def keep(self, situation: Situation) -> Verdict:
        """Store what the call would discard. Only for a real call that nothing denies."""
        kept = [each for each in self.matches if each.rule.then == "keep"]
        if not (kept and self.effect and self.event.moment is Moment.BEFORE_TOOL):
            return ABSTAIN
        from warden.undo.keeping import keep  # slow to import, and few calls discard anything

        verdict = keep(situation, self.effect, [each.step for each in kept])
        if verdict.decision is Decision.ABSTAIN:
            return verdict
        way_out = self._way_out(kept[0], situation.policy_paths)
        reason = f"{verdict.reason} The rule is {kept[0].rule.id}. {way_out}"
        return verdict._replace(reason=reason, question=verdict.reason)

    def _said(self, match: Match) -> str:
        command = " ".join(word.text for word in match.step.command.words)
        what = backticked(match.path or command or (self.event.tool.name if self.event.tool else ""))
        say = match.rule.say.strip()
        return f"{say}{'.' * say[-1:].isalnum()} The rule {match.rule.id} matches {what}.".lstrip()

    def _way_out(self, match: Match, paths: Paths) -> str:
        line = f'`{match.rule.id} = "off"` under [rules] in {paths.portable(paths.config_file)}'
        if paths.is_managed:
            return f"The user can do this themselves. Only an administrator can relax the rule, with {line}."
        if self.event.channel:
            pause = f"`/warden pause --guard {match.rule.id.partition('.')[0]} 15m`"
            return f"The owner can send {pause} in this chat, or relax the rule for good with {line}."
        if match.rule.then != "deny" and harnesses.KNOWN.by_name[self.event.harness].answers.ask:
            return f"To stop being asked, put {line}."
        return f"The user can do this themselves, or relax the rule with {line}."


def _moment_for_notes(event: Event) -> Moment:
    """Gemini CLI takes no text for the model before a call."""
    takes_text = harnesses.KNOWN.by_name[event.harness].answers.context_at
    return Moment.BEFORE_TOOL if Moment.BEFORE_TOOL in takes_text else Moment.AFTER_TOOL

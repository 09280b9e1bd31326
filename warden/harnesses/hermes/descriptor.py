"""Hermes Agent, wired through a plugin: several of its modes never register shell hooks."""

from warden.model.event import Moment, Speaker
from warden.model.harness import TEXT, Answers, Arguments, Fields, Harness, Tools

SAFE_MODE, CODEX_RUNTIME = "HERMES_SAFE_MODE", "codex_app_server"

HARNESS = Harness(
    name="hermes",
    title="Hermes Agent",
    programs=("hermes",),
    home=".hermes",
    home_variable="HERMES_HOME",
    plans=("./.hermes/plans",),
    question_tool="clarify",
    instructions=("SOUL.md", "AGENTS.md"),
    memory=("", "profiles/*"),
    events={moment: moment.value for moment in Moment},  # the plugin's names, as are the fields
    tools=Tools(
        harmless="""read_file=Read search_files=Grep web_search=WebSearch web_extract=WebFetch vision_analyze
            session_search skills_list skill_view browser_navigate browser_snapshot browser_scroll
            browser_back browser_get_images browser_vision todo clarify""",
        dispatching="delegate_task=Agent",
        writing="write_file=Write patch=Edit skill_manage",
        self_changing="skill_manage",
        by_action="process cronjob memory",
        running="terminal=Bash execute_code browser_click browser_type browser_press browser_console",
    ),
    fields=Fields(
        event="",
        conversation="conversation",
        agent_name="agent_name",
        start_reason="start_reason",
        reply="reply",
        stopped_before="stopped_before",
        arguments="args",
        call="tool_call_id",
        result="result",
    ),
    arguments=Arguments(paths=("path",), workdir="workdir"),
    answers=Answers(
        deny={"action": "block", "message": TEXT},
        ask={"action": "approve", "message": TEXT},
        block={"refusal": TEXT},
        blocks_at=(Moment.PROMPT, Moment.STOP),
        context={"context": TEXT},
        context_at=frozenset(Moment),
        notice={"notice": TEXT},
        notices_at=(Moment.STOP,),  # Hermes has no channel for them, so the plugin adds them to the reply
    ),
    speakers={
        Speaker.OWNER: {"platform": "cli"},
        Speaker.GUEST: {"platform": "irc", "sender_id": "guest", "session_key": "agent:main:irc:group:room"},
        Speaker.SCHEDULE: {"platform": "cron"},
        Speaker.SUBAGENT: {"platform": "subagent", "agent_id": "helper"},
        Speaker.HARNESS: {"platform": "cli", "opening": "[Continuing toward"},
    },
    switch_keys=(SAFE_MODE, CODEX_RUNTIME),
    switch_variables=(SAFE_MODE, "HERMES_MANAGED_DIR"),
    sends_messages=True,
)

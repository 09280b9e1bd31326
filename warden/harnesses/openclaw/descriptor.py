"""OpenClaw. Only an in-process plugin sees its tool calls, so warden ships one: see plugin/."""

from warden.model.event import Moment, Speaker
from warden.model.harness import TEXT, Answers, Arguments, Fields, Harness, Tools

VARIABLES = ("OPENCLAW_CONFIG_PATH", "OPENCLAW_STATE_DIR", "OPENCLAW_HOME", "OPENCLAW_PROFILE")
_NOTES = ("memory", "MEMORY.md", "HEARTBEAT.md")

HARNESS = Harness(
    name="openclaw",
    title="OpenClaw",
    programs=("openclaw", "openclaw.mjs"),
    home=".openclaw",
    home_variable="OPENCLAW_STATE_DIR",
    question_tool="ask_user",
    notes=tuple(f"{root}/{name}" for root in (".", "workspace*") for name in _NOTES),
    instructions=("SOUL.md", "IDENTITY.md", "AGENTS.md"),
    memory=("", "workspace*"),
    records=("skills", ".agents/skills", "TOOLS.md", "BOOT.md"),  # its `agents` holds sessions and keys
    events={moment: moment.value for moment in Moment},  # the plugin's names
    tools=Tools(
        # The tool behind `tool_call` is judged in a call of its own.
        harmless="""read=Read grep=Grep find=Glob ls=Glob web_fetch=WebFetch web_search=WebSearch x_search
            image pdf memory_search memory_get sessions_list sessions_history session_status agents_list
            conversations_list tool_search tool_describe sessions_yield subagents tool_call
            sessions_search agents_wait view_image github_identity_status ask_user get_goal create_goal
            update_goal progress_card suggest_task dismiss_task heartbeat_respond""",
        dispatching="sessions_spawn=Agent",
        writing="write=Write edit=Edit apply_patch=Edit conversations_send conversations_turn github_publish",
        by_action="""process message cron automations gateway plugins openclaw browser canvas nodes terminal
            sessions secrets skill_workshop screen theme dashboard portal computer mobile_ui""",
        running="""exec=Bash sessions_send code_execution show_widget image_generate music_generate
            video_generate tts""",
        scheduling="automations cron",
        messaging="sessions_send",
    ),
    fields=Fields(
        event="",
        conversation="",  # it is in `ctx`
        reply="lastAssistantMessage",
        stopped_before="stopHookActive",
        tool="toolName",
        arguments="params",
        call="toolCallId",
        result="result",
    ),
    arguments=Arguments(
        ("path", "file_path", "filePath"),
        old="oldText",
        new="newText",
        everywhere="",
        edits="edits",
        patch="input",
    ),
    answers=Answers(
        deny={"block": True, "blockReason": TEXT},
        ask={
            "requireApproval.title": "warden asks",
            "requireApproval.description": TEXT,
            "requireApproval.severity": "warning",
            "requireApproval.allowedDecisions": ["allow-once", "deny"],
        },
        block={"refusal": TEXT},
        context={"context": TEXT},
        context_at=frozenset(Moment),
        notices_at=(Moment.STOP,),  # the plugin adds a notice to the run's outgoing message
    ),
    speakers={speaker: {} for speaker in Speaker},
    switch_keys=VARIABLES,
    switch_variables=VARIABLES,
    can_revise=False,  # a revision is dropped once the turn has had a side effect
    keeps_context=False,
    sends_messages=True,
)

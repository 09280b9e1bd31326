"""Cursor, from its documentation. warden has not been tested on the real program."""

from warden.model.event import Moment, Speaker
from warden.model.harness import TEXT, Answers, Arguments, Fields, Harness, Tools

HARNESS = Harness(
    name="cursor",
    title="Cursor",
    is_tested=False,
    programs=("cursor-agent",),
    home=".cursor",
    home_variable="",
    plans=("plans", "./.cursor/plans"),
    instructions=(".cursorrules", "AGENTS.md"),
    events={
        Moment.SESSION_START: "sessionStart",
        Moment.PROMPT: "beforeSubmitPrompt",
        Moment.BEFORE_TOOL: "preToolUse",
        Moment.AFTER_TOOL: "postToolUse",
        Moment.STOP: "stop",
    },
    failed_event="postToolUseFailure",
    tools=Tools(
        harmless="""Read=Read Grep=Grep Glob=Glob List=Glob WebFetch=WebFetch Fetch=WebFetch
            WebSearch=WebSearch ReadLints SemanticSearch ListMcpResources FetchMcpResource TodoWrite
            AskQuestion""",
        dispatching="Task=Agent",
        writing="Write=Write StrReplace=Edit ApplyPatch=Edit EditNotebook=NotebookEdit Delete=Delete",
        running="Shell=Bash",
    ),
    fields=Fields(conversation="conversation_id", turn=("generation_id",), result="tool_output"),
    arguments=Arguments(
        paths=("file_path", "path", "filePath", "target_notebook"),
        content=("content", "contents"),
        workdir="working_directory",
    ),
    answers=Answers(
        deny={"permission": "deny", "user_message": TEXT, "agent_message": TEXT},
        ask={},
        block={"continue": False, "user_message": TEXT},
        blocks_at=(Moment.PROMPT, Moment.STOP),
        send_back={"followup_message": TEXT},
        context={"additional_context": TEXT},
        context_at=(Moment.SESSION_START, Moment.AFTER_TOOL),
        notice={},
        notices_at=(),
    ),
    speakers={Speaker.OWNER: {}},
    echoes_stop=True,
    hooks_file="hooks.json",
    handler={"command": "", "timeout": 30},
    before_tool={"failClosed": True},
    needs_answer=True,
    process=r"(^|/)cursor-agent$",
)

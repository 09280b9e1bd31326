"""Gemini CLI. Its payloads name no turn, no call and no sub-agent."""

from warden.model.event import Moment, Speaker
from warden.model.harness import TEXT, Answers, Arguments, Fields, Harness, Tools

NAME = "warden"  # of the extension, and of each of its hooks
_DENY = {"decision": "deny", "reason": TEXT}

HARNESS = Harness(
    name="gemini",
    title="Gemini CLI",
    programs=("gemini", "gemini-cli"),
    home=".gemini",
    home_variable="GEMINI_CLI_HOME",  # names the folder that holds the home
    plans=("tmp/*/plans", "tmp/*/*/plans"),
    question_tool="ask_user",
    plan_tool="exit_plan_mode",
    notes=("tmp/*/memory",),
    memory_tool="save_memory",
    instructions=("GEMINI.md",),
    events={
        Moment.SESSION_START: "SessionStart",
        Moment.PROMPT: "BeforeAgent",
        Moment.BEFORE_TOOL: "BeforeTool",
        Moment.AFTER_TOOL: "AfterTool",
        Moment.STOP: "AfterAgent",
    },
    tools=Tools(
        harmless="""read_file=Read read_many_files=Read grep_search=Grep search_file_content=Grep glob=Glob
            list_directory=Glob web_fetch=WebFetch google_web_search=WebSearch activate_skill write_todos
            get_internal_docs ask_user enter_plan_mode exit_plan_mode complete_task update_topic
            list_background_processes read_background_output list_mcp_resources read_mcp_resource
            tracker_create_task tracker_update_task tracker_get_task tracker_list_tasks tracker_add_dependency
            tracker_visualize""",
        dispatching="invoke_agent=Agent delegate_to_agent codebase_investigator generalist cli_help",
        writing="write_file=Write replace=Edit save_memory",
        running="run_shell_command=Bash",
    ),
    fields=Fields(reply="prompt_response", call=""),
    arguments=Arguments(paths=("file_path", "dir_path"), workdir="dir_path", everywhere="allow_multiple"),
    # A question ends a headless run without a word, and the payload does not say which kind of run it is.
    answers=Answers(_DENY, {}, _DENY, context_at=(Moment.SESSION_START, Moment.PROMPT, Moment.AFTER_TOOL)),
    speakers={Speaker.OWNER: {}, Speaker.SUBAGENT: {}},
    echoes_stop=True,
    # Hooks in settings.json would be erased by a running session, and skipped in an untrusted folder.
    hooks_file=f"extensions/{NAME}/hooks/hooks.json",
    handler={"type": "command", "name": NAME, "command": "", "timeout": 30_000},
    timeout_units=1000,
    process=r"(^|/)gemini$|/gemini-cli/(bundle/gemini|dist/index)\.js$",
    subcommands="mcp extensions extension skills skill hooks hook",
    switch_keys=("hooksConfig", "allowedExtensions"),
    switch_variables=("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH"),
)

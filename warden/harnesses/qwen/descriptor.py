"""Qwen Code."""

from warden.harnesses.claude import descriptor as claude
from warden.model.event import Moment
from warden.model.harness import Answers, Arguments, Harness, Tools

DISABLE_ALL, SANDBOX = "disableAllHooks", "executionSandbox"
MODE_VARIABLES = ("QWEN_CODE_SAFE_MODE", "QWEN_CODE_SIMPLE")

HARNESS = Harness(
    name="qwen",
    title="Qwen Code",
    programs=("qwen", "qwen-code"),
    home=".qwen",
    home_variable="QWEN_HOME",
    profile_signs=("projects",),
    plans=("plans",),
    question_tool="ask_user_question",
    plan_tool="exit_plan_mode",
    notes=("projects/*/memory", "memories"),
    memory_tool="save_memory",
    instructions=("QWEN.md", "AGENTS.md"),
    events=claude.HARNESS.events,
    failed_event="PostToolUseFailure",
    tools=Tools(
        # The tool behind `tool_call` is judged under its own name.
        harmless="""read_file=Read zoom_image=Read display_image=Read grep_search=Grep glob=Glob
            list_directory=Glob web_fetch=WebFetch web_search=WebSearch lsp skill todo_write tool_search
            tool_call read_mcp_resource ask_user_question enter_plan_mode exit_plan_mode structured_output
            report_findings get_goal update_goal propose_goal task_create task_update task_list task_stop
            list_agents send_message request_shutdown team_plan_approval cron_list loop_wakeup""",
        dispatching="agent=Agent workflow create_sub_session team_create",
        writing="""write_file=Write edit=Edit notebook_edit=NotebookEdit save_memory cron_create cron_delete
            enter_worktree exit_worktree team_delete image_gen""",
        running="run_shell_command=Bash monitor=Monitor",
        scheduling="cron_create cron_delete loop_wakeup",
        messaging="send_message create_sub_session",
    ),
    arguments=Arguments(paths=("file_path", "notebook_path", "path"), workdir="directory"),
    answers=Answers(context_at=frozenset(Moment) - {Moment.BEFORE_TOOL, Moment.STOP}),
    relays=r"<(?:task-notification|teammate[_-]message|cross[_-]session[_-]message)\b",
    echoes_stop=True,
    hooks_file="settings.json",
    handler={"type": "command", "command": "", "timeout": 30},  # from 1000 up it would be milliseconds
    process=r"(^|/)qwen$|/qwen-code/cli(-entry)?\.js$",
    subcommands="auth board extensions hooks mcp sandbox sessions update",
    switch_keys=(DISABLE_ALL, SANDBOX, *MODE_VARIABLES, "QWEN_HOME"),
    switch_variables=(*MODE_VARIABLES, "QWEN_CODE_SYSTEM_SETTINGS_PATH", "QWEN_CODE_SYSTEM_DEFAULTS_PATH"),
)

"""GitHub Copilot CLI. Hooks get Claude Code's name for a tool that has one, but Copilot's own arguments."""

from warden.harnesses.claude import descriptor as claude
from warden.model.event import Moment
from warden.model.harness import TEXT, Answers, Arguments, Fields, Harness, Tools

DISABLE_ALL = "disableAllHooks"

HARNESS = Harness(
    name="copilot",
    title="Copilot CLI",
    programs=("copilot",),
    home=".copilot",
    home_variable="COPILOT_HOME",
    profile_signs=("session-state",),
    plans=("session-state/*",),
    question_tool="AskUserQuestion",
    plan_tool="exit_plan_mode",
    memory_tool="store_memory",
    instructions=("copilot-instructions.md", "AGENTS.md"),
    events=claude.HARNESS.events,
    failed_event="PostToolUseFailure",
    tools=Tools(
        # `sql` reaches only the session's own list of things to do.
        harmless="""Read=Read view=Read Grep=Grep grep=Grep rg=Grep Glob=Glob glob=Glob WebFetch=WebFetch
            web_fetch=WebFetch WebSearch=WebSearch web_search=WebSearch AskUserQuestion ask_user TodoWrite
            update_todo exit_plan_mode report_intent task_complete skill sql session_store_sql read_bash
            list_bash stop_bash read_agent list_agents write_agent fetch_copilot_cli_documentation""",
        dispatching="Agent=Agent task=Agent",
        writing="Write=Write create=Write Edit=Edit edit=Edit apply_patch=Edit store_memory",
        by_action="manage_schedule",
        running="Bash=Bash bash=Bash write_bash",
        scheduling="manage_schedule",
        messaging="write_agent",
    ),
    fields=Fields(call="", result="tool_result", parent="parent_agent_id"),
    arguments=Arguments(paths=("path",), content=("file_text",), old="old_str", new="new_str", patch="input"),
    answers=Answers(blocks_at=(Moment.PROMPT, Moment.STOP), context={"additionalContext": TEXT}),
    relays=r"<system_notification>",
    echoes_stop=True,
    hooks_file="hooks/warden.json",
    handler={"type": "command", "command": "", "timeout": 30},
    hides_errors=True,
    process=r"(^|/)copilot$|/@github/copilot/(npm-loader|index)\.js$",
    subcommands="""app login help config update version sessions memories plugin mcp skill instruction lsp
        sandbox completion""",
    switch_keys=(DISABLE_ALL,),
)

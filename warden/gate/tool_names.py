"""The built-in tools of Claude Code, Codex, Gemini CLI, OpenClaw and Hermes, and how config names a tool."""

from warden.gate.tool_patterns import plain
from warden.model.event import ToolCall


def _names(text: str) -> frozenset[str]:
    return frozenset(text.lower().split())


_READING = """
    Read Grep Glob LS LSP NotebookRead WebFetch WebSearch ToolSearch Skill BashOutput TaskOutput CronList
    ListMcpResourcesTool ReadMcpResourceTool
    view_image list_dir grep_files list_mcp_resources list_mcp_resource_templates read_mcp_resource
    read_file read_many_files list_directory search_file_content grep_search google_web_search web_fetch
    activate_skill get_internal_docs
    web_search x_search image pdf memory_search memory_get sessions_list sessions_history session_status
    agents_list conversations_list tool_search tool_describe
    search_files web_extract vision_analyze session_search skills_list skill_view browser_navigate
    browser_snapshot browser_scroll browser_back browser_get_images browser_vision
"""
_PLANNING_AND_ASKING = """
    TodoWrite TodoRead TaskCreate TaskUpdate TaskGet TaskList EnterPlanMode ExitPlanMode AskUserQuestion
    StructuredOutput SendUserMessage
    update_plan request_user_input write_todos ask_user enter_plan_mode exit_plan_mode complete_task
    update_topic todo clarify
"""
# What a sub-agent does is judged call by call, and so is the tool behind `tool_call`.
_STEERING = """
    SendMessage TaskStop send_input send_message wait wait_agent resume_agent close_agent list_agents
    sessions_yield subagents tool_call
"""

HARMLESS = _names(_READING + _PLANNING_AND_ASKING + _STEERING)
DISPATCHING = _names(
    """
    Agent Task spawn_agent invoke_agent delegate_to_agent codebase_investigator generalist cli_help
    sessions_spawn delegate_task
    """
)
WRITING = _names(
    """
    Write Edit MultiEdit NotebookEdit Delete CronCreate CronDelete EnterWorktree ExitWorktree KillShell
    apply_patch write_file replace save_memory patch skill_manage conversations_send
    """
)
# Their argument `action` holds the verb.
BY_ACTION = _names(
    "process message cron cronjob automations memory gateway plugins openclaw browser canvas nodes terminal"
)
# They run what they are given.
RUNNING = _names(
    """
    Bash Shell Monitor PowerShell exec exec_command write_stdin run_shell_command execute_code sessions_send
    browser_click browser_type browser_press browser_console
    """
)
BUILT_IN = HARMLESS | DISPATCHING | WRITING | BY_ACTION | RUNNING
# So that `--version` is known to be harmless.
AGENT_PROGRAMS = _names("claude codex gemini")


def names_of(call: ToolCall) -> set[str]:
    """Each name by which config may speak of this tool, in lower case."""
    mcp_name = call.mcp_tool and f"mcp__{call.mcp_server}__{call.mcp_tool}"
    return {plain(name) for name in (call.name, call.kind, mcp_name) if name}

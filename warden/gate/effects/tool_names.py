"""The built-in tools of Claude Code, Codex, Gemini CLI, OpenClaw and Hermes, and the verbs of MCP tools."""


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

# Widely used, and with no verb that tells.
READING_MCP_TOOLS = _names(
    "resolve_library_id ask_question browser_navigate browser_console_messages browser_network_requests"
)
# Whatever follows one of these is its object: `get_commit` commits nothing.
FETCHING_VERBS = _names("get read fetch show describe retrieve inspect")
# These end the name of a write just as well: `change_status`, `wipe_history`.
READING_NOUNS = _names(
    "list view query count status log logs diff stat info tree history snapshot screenshot preview"
)
# With these before it, such a noun still names a read.
SUBJECTS = _names("browser directory file git page take")
READING_VERBS = (
    FETCHING_VERBS
    | READING_NOUNS
    | _names(
        """
        search find lookup browse poll wait compare explain grep glob ls whoami peek analyze summarize think
        sequentialthinking
        """
    )
)
WRITING_VERBS = _names(
    """
    add append apply approve archive assign book cancel checkout clear clone close comment commit copy create
    delete deploy destroy disable dismiss download drop duplicate edit enable export fork forward grant import
    init insert install invite kill link lock manage mark merge mkdir modify move patch pause pay post publish
    purge push put rebase refund reject remove rename reopen replace reply rerun reset restart restore resume
    revert revoke rm save schedule send set share sign start stop store submit subscribe sync transfer
    transition trash trigger truncate uninstall unlink update upload upsert void write
    """
)
RUNNING_VERBS = _names("call do eval evaluate exec execute invoke perform run")
NEVER_NOUNS = _names("add append clear create delete destroy insert modify remove rename send upsert write")

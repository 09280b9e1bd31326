"""Claude Code. Guards speak its protocol, whichever harness called."""

from warden.model.event import Moment
from warden.model.harness import Arguments, Harness, Tools

# The last makes Claude Code read cowork_settings.json in place of settings.json.
MODE_VARIABLES = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_USE_COWORK_PLUGINS")
POLICY_KEYS = ("disableAllHooks", "allowManagedHooksOnly", "strictPluginOnlyCustomization")
CONFIG_DIR, SHELL_PREFIX = "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_SHELL_PREFIX"
# A matcher that has one of a tool's former names still selects it.
FORMER_NAMES = {
    "Agent": ("Task",),
    "TaskStop": ("KillShell", "KillBash"),
    "TaskOutput": ("BashOutput", "BashOutputTool", "AgentOutput", "AgentOutputTool"),
    "ListAgents": ("ListPeers",),
    "SendUserMessage": ("Brief",),
    "ListMcpResourcesTool": ("ListMcpResources",),
    "ReadMcpResourceTool": ("ReadMcpResource",),
    "ReadMcpResourceDirTool": ("ReadMcpResourceDir",),
}

HARNESS = Harness(
    name="claude",
    title="Claude Code",
    programs=("claude", "claude-code"),
    home=".claude",
    home_variable=CONFIG_DIR,
    profile_signs=(".claude.json", "projects"),
    plans=("plans",),
    question_tool="AskUserQuestion",
    plan_tool="ExitPlanMode",
    notes=("projects/*/memory",),
    instructions=("CLAUDE.md", "CLAUDE.local.md"),
    records=("skills", "agents", "commands", "rules", "output-styles"),
    events={
        Moment.SESSION_START: "SessionStart",
        Moment.PROMPT: "UserPromptSubmit",
        Moment.BEFORE_TOOL: "PreToolUse",
        Moment.AFTER_TOOL: "PostToolUse",
        Moment.SUBAGENT_START: "SubagentStart",
        Moment.STOP: "Stop",
    },
    failed_event="PostToolUseFailure",
    tools=Tools(
        harmless="""Read Grep Glob LS LSP NotebookRead WebFetch WebSearch ToolSearch Skill BashOutput CronList
            TaskOutput ListMcpResourcesTool ReadMcpResourceTool TodoWrite TodoRead TaskCreate TaskUpdate
            TaskGet TaskList EnterPlanMode ExitPlanMode AskUserQuestion StructuredOutput SendUserMessage
            SendMessage TaskStop ListAgents ReportFindings ScheduleWakeup ReadMcpResourceDirTool
            RefreshMcpTools ReadNotifications PushNotification SendUserFile""",
        dispatching="Agent Task Workflow",
        writing="""Write Edit MultiEdit NotebookEdit Delete CronCreate CronDelete EnterWorktree ExitWorktree
            KillShell""",
        by_action="Artifact RemoteTrigger",
        running="Bash=Bash Shell=Bash Monitor PowerShell",  # each other tool is its own twin
        scheduling="CronCreate CronDelete ScheduleWakeup",
    ),
    # A background task's report, another agent's message, a loop's tick, and the list of missed jobs.
    relays=(
        r"<(?:task-notification|teammate-message|agent-message|cross-session-message)\b"
        r"|(?:Another Claude|A peer) session sent a message|# (?:Autonomous loop|/loop tick)"
        r"|The following one-shot scheduled task"
    ),
    arguments=Arguments(paths=("file_path", "notebook_path", "path"), edits="edits"),
    hooks_file="settings.json",
    handler={"type": "command", "command": "", "args": [], "timeout": 30},
    process=r"(^|/)claude(\.exe)?$|/claude/versions/\d+\.\d+\.\d+$|/@anthropic-ai/claude-code/cli[\w-]*\.c?js$",
    subcommands="""accept-program attach auth auto-mode config doctor gateway import install kill logs mcp
        plugin plugins purge rm setup-token stop update upgrade""",
    switch_keys=(*POLICY_KEYS, *MODE_VARIABLES, CONFIG_DIR, SHELL_PREFIX),
    switch_variables=MODE_VARIABLES,
)

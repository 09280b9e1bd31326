"""OpenCode. Only an in-process plugin sees its tool calls: see plugin.js."""

from warden.harnesses.javascript import protocol
from warden.model.harness import Arguments, Harness, Tools

PLUGIN_FILE = "plugins/warden.js"

HARNESS = Harness(
    name="opencode",
    title="OpenCode",
    programs=("opencode", "opencode-ai", "opencode.exe"),
    home=".config/opencode",
    home_variable="XDG_CONFIG_HOME",  # names the folder that holds the home
    plans=("./.opencode/plans", "~/.local/share/opencode/plans"),
    question_tool="question",
    plan_tool="plan_exit",
    project_folder=".opencode",
    instructions=("AGENTS.md",),
    events=protocol.EVENTS,
    failed_event=protocol.FAILED_EVENT,
    tools=Tools(
        harmless="""read=Read grep=Grep glob=Glob webfetch=WebFetch websearch=WebSearch skill todowrite lsp
            question plan_exit invalid list_mcp_resources list_mcp_resource_templates read_mcp_resource""",
        dispatching="task=Agent",
        writing="write=Write edit=Edit apply_patch=Edit",
        running="bash=Bash execute",
        messaging="task",  # its `task_id` can name any session
    ),
    arguments=Arguments(
        ("filePath", "path"), "workdir", "oldString", "newString", "replaceAll", patch="patchText"
    ),
    answers=protocol.ANSWERS._replace(ask={}),
    speakers=protocol.SPEAKERS,
    process=r"(^|/)\.?opencode(\.exe)?$",
    subcommands="""attach auth providers console agent upgrade uninstall models debug stats mcp github export
        import pr session db plugin plug generate completion""",
    switch_variables=("OPENCODE_PURE",),
)

"""Pi. Only an in-process extension sees its tool calls: see plugin.js."""

from warden.harnesses.javascript import protocol
from warden.model.harness import Arguments, Harness, Tools

PLUGIN_FILE = "extensions/warden.js"

HARNESS = Harness(
    name="pi",
    title="Pi",
    programs=("pi", "pi-coding-agent"),
    home=".pi/agent",
    home_variable="PI_CODING_AGENT_DIR",
    profile_signs=("settings.json", "sessions"),
    project_folder=".pi",
    instructions=("AGENTS.md", "AGENTS.override.md", "APPEND_SYSTEM.md"),
    records=("skills", "prompts"),
    events=protocol.EVENTS,
    failed_event=protocol.FAILED_EVENT,
    tools=Tools(
        # A script of `codemode` can only call other tools, and each such call is judged.
        harmless="""read=Read grep=Grep find=Glob ls=Glob tool_search codemode list_mcp_resources
            list_mcp_resource_templates read_mcp_resource""",
        dispatching="subagent=Agent",  # of the extension that comes with Pi as an example
        writing="write=Write edit=Edit",
        running="bash=Bash powershell=PowerShell",
    ),
    arguments=Arguments(("path",), old="oldText", new="newText", everywhere="", edits="edits"),
    answers=protocol.ANSWERS,
    speakers=protocol.SPEAKERS,
    process=r"(^|/)pi(-rpc)?$|/pi-coding-agent/dist/(bundle/)?cli\.js$",
    subcommands="install remove uninstall update list config auth mcp",
    switch_keys=("warden.js",),
)

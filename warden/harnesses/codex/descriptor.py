"""Codex CLI. It runs the tool if an answer has anything that it does not expect."""

from warden.harnesses.claude import descriptor as claude
from warden.model.event import Moment
from warden.model.harness import Answers, Arguments, Harness, Tools

FEATURES = ("hooks", "codex_hooks")  # the first wins over the second, its old name
MANAGED_ONLY = "allow_managed_hooks_only"
HOOKS_FILE, CONFIG_FILE = "hooks.json", "config.toml"


def _for_agents(names: str) -> str:
    """A hook gets the name of a tool for sub-agents bare, or run together with its namespace."""
    return " ".join(
        space + name for space in ("", "multi_agent_v1", "collaboration") for name in names.split()
    )


_MESSAGING = _for_agents("send_input send_message followup_task")
_STEERING = _for_agents("list_agents wait_agent resume_agent interrupt_agent close_agent")

HARNESS = Harness(
    name="codex",
    title="Codex CLI",
    programs=("codex",),
    home=".codex",
    home_variable="CODEX_HOME",
    profile_signs=(CONFIG_FILE, "sessions"),
    question_tool="request_user_input",
    notes=("memories",),
    instructions=("AGENTS.md", "AGENTS.override.md"),
    records=("skills", "agents", "prompts"),
    events=claude.HARNESS.events,
    tools=Tools(
        harmless=f"""view_image=Read web_search=WebSearch list_dir grep_files list_mcp_resources update_plan
            list_mcp_resource_templates read_mcp_resource request_user_input wait list_agent_models get_goal
            create_goal update_goal {_MESSAGING} {_STEERING}""",
        dispatching=_for_agents("spawn_agent=Agent"),
        writing="apply_patch=Edit",
        running="Bash=Bash exec_command write_stdin",
        messaging=_MESSAGING,
    ),
    arguments=Arguments(paths=("path",), patch="command"),
    answers=Answers(ask={}, blocks_at=(Moment.PROMPT, Moment.AFTER_TOOL, Moment.STOP)),
    hooks_file=HOOKS_FILE,
    handler={"type": "command", "command": "", "timeout": 30},
    subcommands="""login logout mcp plugin completion update doctor sandbox debug archive delete unarchive
        features help exec-server""",
    switch_keys=(*FEATURES, MANAGED_ONLY),
)

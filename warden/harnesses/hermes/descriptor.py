"""Hermes Agent, wired through a plugin: several of its modes never register shell hooks."""

from warden.model.event import Moment, Speaker
from warden.model.harness import TEXT, Answers, Arguments, Fields, Harness, Tools

SAFE_MODE, CODEX_RUNTIME = "HERMES_SAFE_MODE", "codex_app_server"

HARNESS = Harness(
    name="hermes",
    title="Hermes Agent",
    programs=("hermes",),
    home=".hermes",
    home_variable="HERMES_HOME",
    plans=("./.hermes/plans",),
    question_tool="clarify",
    notes=("memories", "profiles/*/memories"),
    memory_tool="memory",
    instructions=("SOUL.md", "AGENTS.md"),
    memory=("", "profiles/*"),
    records=("skills",),
    events={moment: moment.value for moment in Moment},  # the plugin's names, as are the fields
    # Releases after 0.19 renamed three tools. Their twins are the former names, so one config fits both.
    tools=Tools(
        harmless="""read_file=Read search_files=Grep web_search=WebSearch web_extract=WebFetch vision_analyze
            session_search skills_list skill_view browser_navigate browser_snapshot browser_scroll
            browser_back browser_get_images browser_vision todo todo_list=todo clarify tool_search
            tool_describe x_search video_analyze read_terminal project_list kanban_show kanban_list
            kanban_attachments ha_list_entities ha_get_state ha_list_services feishu_doc_read
            feishu_drive_list_comments feishu_drive_list_comment_replies browser_vault_list""",
        dispatching="delegate_task=Agent",
        writing="""write_file=Write patch=Edit skill_manage ha_call_service kanban_create kanban_complete
            kanban_block kanban_unblock kanban_comment kanban_link kanban_attach kanban_attach_url
            project_create feishu_drive_reply_comment feishu_drive_add_comment""",
        self_changing="skill_manage",
        by_action="""process process_manage=process cronjob cronjob_manage=cronjob memory computer_use
            discord discord_admin manage_connections""",
        running="""terminal=Bash execute_code browser_exec browser_click browser_type browser_press
            browser_console browser_cdp browser_dialog image_generate video_generate text_to_speech""",
        scheduling="cronjob cronjob_manage",
    ),
    fields=Fields(
        event="",
        conversation="conversation",
        agent_name="agent_name",
        start_reason="start_reason",
        reply="reply",
        stopped_before="stopped_before",
        arguments="args",
        call="tool_call_id",
        result="result",
    ),
    arguments=Arguments(paths=("path",), workdir="workdir"),
    answers=Answers(
        deny={"action": "block", "message": TEXT},
        ask={"action": "approve", "message": TEXT},
        block={"refusal": TEXT},
        blocks_at=(Moment.PROMPT, Moment.STOP),
        context={"context": TEXT},
        context_at=frozenset(Moment),
        notice={"notice": TEXT},
        notices_at=(Moment.STOP,),  # Hermes has no channel for them, so the plugin adds them to the reply
    ),
    speakers={
        Speaker.OWNER: {"platform": "cli"},
        Speaker.GUEST: {"platform": "irc", "sender_id": "guest", "session_key": "agent:main:irc:group:room"},
        Speaker.SCHEDULE: {"platform": "cron"},
        Speaker.SUBAGENT: {"platform": "subagent", "agent_id": "helper"},
        Speaker.HARNESS: {"platform": "cli", "opening": "[Continuing toward"},
    },
    switch_keys=(SAFE_MODE, CODEX_RUNTIME),
    switch_variables=(SAFE_MODE, "HERMES_MANAGED_DIR"),
    sends_messages=True,
)

import pytest

from warden.harnesses.claude.dialect import dialect
from warden.model.event import Moment, Speaker


@pytest.mark.parametrize(
    ("prompt", "speaker"),
    [
        ("SWAP: vercel", Speaker.OWNER),
        ("what is a <task-notification>?", Speaker.OWNER),
        ("<task-notification>\n<result>done</result>\n</task-notification>\nSWAP: vercel", Speaker.HARNESS),
    ],
)
def test_a_background_tasks_report_is_not_the_owner_speaking(prompt, speaker):
    assert dialect.parse(Moment.PROMPT, {"session_id": "s", "prompt": prompt}).speaker is speaker

"""The commands here are only ever text for the gate to judge."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from standing_orders import inspect
from tests.support import cli
from tests.support.conversation import Conversation
from tests.support.talk import Talk, judge_of
from warden.base.errors import UsageError
from warden.config.policy import Policy, load_policy
from warden.config.validator import parse_config
from warden.gate.gates import hand_back, judge
from warden.harnesses import KNOWN
from warden.model.event import Event, Moment, Speaker, ToolCall
from warden.model.verdict import ABSTAIN, Decision
from warden.orders import tool_names, unmatched
from warden.state.situation import Situation

PROJECT = '[workstreams.books]\npaths = ["~/project"]\nchannels = ["discord:books"]\n'


@pytest.fixture
def talk(paths):
    return Talk(judge_of("capabilities"), paths)


def passes(verdict):
    return verdict.decision is Decision.ABSTAIN


def within(agent):
    return {"agent_id": agent, "speaker": Speaker.SUBAGENT}


def test_an_absent_list_is_no_limit_and_an_empty_one_is_no_tools(talk):
    talk.configure("[agents.free]\n[agents.mute]\ntools = []")
    assert talk.call("Read", agent_name="free") == talk.call("Read") == ABSTAIN
    assert "has no tools" in talk.call("Read", agent_name="Mute").reason


def test_names_match_in_any_case_by_glob_and_by_twin(talk):
    talk.configure(PROJECT + 'tools = ["mcp__Quick-Books__*", "read"]')
    assert talk.mcp("quick_books", "pay") == talk.call(ToolCall("read_file", kind="Read")) == ABSTAIN
    assert "[workstreams.books]" in talk.mcp("bank", "pay").reason


def test_the_agents_list_and_the_workstreams_both_apply(talk):
    talk.configure(PROJECT + 'tools = ["Read", "Grep"]\n[agents.clerk]\ntools = ["Read", "Glob"]')
    assert [passes(talk.call(tool, agent_name="clerk")) for tool in ("Read", "Grep", "Glob")] == [1, 0, 0]


def test_a_conversation_stays_in_the_workstream_that_it_started_in(talk, home):
    talk.configure(PROJECT + "tools = []")
    talk.say("Hello")
    assert not passes(talk.call("Read", folder=str(home)))
    assert passes(
        talk.call(ToolCall("Read", {"workstream": "books"}), folder=str(home), conversation="other")
    )


def test_a_sub_agent_stays_in_its_channels_workstream(talk, home):
    talk.configure(PROJECT + "tools = []")
    talk.say("Hello", channel="discord:books", folder=str(home))
    assert not passes(talk.call("Read", folder=str(home), **within("child")))


def test_a_confined_workstream_writes_only_in_its_paths(talk, home):
    talk.configure(PROJECT + "confine = true")
    (talk.folder / "out").symlink_to(home)
    inside = [
        "echo a > f 2>/dev/null",
        "cp ~/a .",
        "rm out",
        "cat ../a",
        "git commit",
        'touch "$f"',
        "make ../a",
    ]
    outside = ["echo a > ../f", "cd .. && touch f", "cp f out/", "mv ~/a .", "mkdir ~/project2", "rm -r out/"]
    outside += ["git -C .. commit", "tee /etc/$name", "sed -i 1d ~/*", "python3 -c \"open('../f', 'w')\""]
    outside += ["split a ../part", "gunzip ../a.gz"]
    assert [each for each in inside + outside if passes(talk.shell(each))] == inside
    assert [passes(talk.write(path)) for path in ("a/../f", "../f", "out/f", "~/f")] == [1, 0, 0, 0]
    assert not passes(talk.mcp("files", "write_file", {"path": str(home / "f")}))


def test_confine_without_paths_is_an_error(paths):
    with pytest.raises(UsageError, match="confine needs paths"):
        parse_config(b"[workstreams.a]\nconfine = true", paths.config_file, Policy)


def test_observe_only_notes_a_refusal(talk):
    talk.configure('[gates]\ncapabilities = "observe"\n' + PROJECT + "tools = []")
    verdict = talk.call("Read")
    assert passes(verdict) and "would deny" in verdict.observed[0]


def allowed(talk, **fields):
    return [tool for tool in ("Read", "Grep", "Glob") if passes(talk.call(tool, **fields))]


def test_each_limit_comes_from_the_closest_table_that_sets_it(talk):
    talk.configure(
        '[agents."*"]\ntools = ["Read"]\nmax_dispatches = 0\n[agents.Main]\ntools = ["Grep", "Agent"]\n'
        '[agents.clerk]\ntools = ["Glob", "Agent"]\ncap_dispatch = false\n[agents.plain]'
    )
    assert allowed(talk) == allowed(talk, agent_name="plain") == ["Grep"]
    assert allowed(talk, **within("a")) == allowed(talk, agent_name="plain", **within("a")) == ["Read"]
    assert allowed(talk, agent_name="clerk") == allowed(talk, agent_name="clerk", **within("a")) == ["Glob"]
    assert '[agents."*"]' in talk.call("Agent").reason
    assert passes(talk.call("Agent", agent_name="clerk"))


@pytest.mark.parametrize("harness", [each.name for each in KNOWN])
@pytest.mark.parametrize("table", ['"*"', "main"])
def test_the_tables_for_any_agent_and_the_main_one_bind_on_every_harness(harness, table):
    cli.write_config(f'[agents.{table}]\ntools = ["Read"]')
    assert f"[agents.{table}]" in Conversation(harness).step(shell="ls").reason


def test_an_agents_name_is_a_warning_until_it_appears(talk):
    talk.configure('[agents."*"]\n[agents.main]\n[agents.scout]\n[agents.scouts]')

    def warnings():
        return [each for order in unmatched.orders(talk.situation) for each in inspect(order).findings]

    assert [each.warning for each in warnings()] == [True, True]
    talk.call("Read", agent_name="Scout", **within("a"))
    assert [each.remedy for each in warnings()] == ["Did you mean scout?"]


def test_a_sub_agent_has_its_own_count_of_calls_for_each_task(talk):
    talk.configure('[agents."*"]\nmax_calls = 2')
    assert all(passes(talk.call("Read")) for _ in range(3))
    talk.say("Look.", turn="1", **within("a"))
    assert all(passes(talk.call("Read", id="retried", **within("a"))) for _ in range(3))
    assert passes(talk.call("tool_search", **within("a")))
    assert allowed(talk, **within("a")) == ["Read"]
    talk.say("And you?")
    talk.say("Look.", turn="1", **within("a"))
    assert "report what you have found" in talk.call("Read", **within("a")).reason
    assert allowed(talk, **within("b")) == ["Read", "Grep"]
    talk.say("Look again.", turn="2", **within("a"))
    assert allowed(talk, **within("a")) == ["Read", "Grep"]


CUED = """
[workstreams.books]
cues = ["invoice", "Bank Feed", "dépense"]
orchestrator = "ledger"
tools = ["Read", "Glob"]
{}
[workstreams.shop]
cues = ["order"]
tools = ["Grep"]
{}
"""
HERE = 'channels = ["telegram:1"]'


def test_cues_route_one_request_and_only_narrow_the_channel(talk):
    talk.configure(CUED.format("", "") + f'[workstreams.chat]\n{HERE}\ntools = ["Read", "Grep"]')
    for request in ("Check the INVOICES.", "the bank-feed", "une de\u0301pense"):
        told = talk.say(request, channel="telegram:1").context
        assert 'workstream "books"' in told and 'orchestrator is "ledger"' in told
    assert allowed(talk) == allowed(talk, **within("a")) == ["Read"]
    talk.say("Yes, go ahead.")
    talk.say("An order.", speaker=Speaker.GUEST)
    talk.say("An order.", speaker=Speaker.SCHEDULE, recognised=True, turn="own")
    talk.say("Heartbeat.", speaker=Speaker.SCHEDULE, turn="beat")
    assert allowed(talk) == allowed(talk, turn="own") == ["Read"]
    assert allowed(talk, turn="beat") == ["Read", "Grep"]
    assert "books" in talk.event(Moment.SESSION_START, start_reason="compact").context
    assert '"chat"' in talk.say('Fix the border in invoice.css. It prints "no invoice".').context
    assert allowed(talk) == ["Read", "Grep"]


@pytest.mark.parametrize(
    ("message", "reply", "stays"),
    [
        ("It timed out.", "Try again, please", True),
        ("", "how's it going?", True),
        ("Which client?", "Acme", True),
        ("Anything else?", "What is the weather?", False),
        ("Anything else?", "Fix the blog", False),
        ("Done.", "Nice weather today", False),
    ],
)
def test_a_request_keeps_its_workstream_while_the_talk_is_of_it(talk, message, reply, stays):
    talk.configure(CUED.format("", ""))
    talk.judge = judge  # another gate keeps the agent's last message
    talk.say("Check the invoices.")
    talk.event(Moment.STOP, reply=message)
    talk.say(reply)
    assert passes(talk.call("Grep")) != stays


def test_on_a_tie_the_agent_is_told_to_ask_and_a_name_settles_it(talk):
    talk.configure(CUED.format("", ""))
    assert "Ask which is meant" in talk.say("Find the invoice for that order.").context
    assert '"shop"' in talk.say("The shop, please.").context
    assert allowed(talk) == ["Grep"]


def test_a_channel_that_cued_workstreams_share_allows_what_one_of_them_does(talk):
    talk.configure(CUED.format(HERE, HERE))
    talk.say("Hello", channel="telegram:1")
    assert allowed(talk) == ["Read", "Grep", "Glob"] and not passes(talk.call("Bash"))
    talk.say("Any orders?")
    assert allowed(talk) == ["Grep"]
    assert talk.say("Any orders?", channel="telegram:2", conversation="other") == ABSTAIN


def test_dispatch_has_no_cap_until_one_is_turned_on(talk):
    talk.configure(PROJECT)
    assert all(passes(talk.call("Agent")) for _ in range(13))
    talk.configure(PROJECT + "cap_dispatch = true")
    assert [passes(talk.call("Agent")) for _ in range(13)] == [True] * 12 + [False]


def test_the_count_starts_again_with_a_persons_prompt_only(talk):
    talk.configure(PROJECT + "max_dispatches = 1")
    talk.call("Agent")
    talk.say("Go on.", **within("child"))
    talk.say("<task-notification>Done.</task-notification>")
    talk.event(Moment.SESSION_START, start_reason="compact")
    assert not passes(talk.call("Agent"))
    talk.say("Go on.")
    assert passes(talk.call("Agent"))


def test_a_count_that_is_lost_refuses_until_the_next_prompt(talk, paths):
    talk.configure(PROJECT + "cap_dispatch = true")
    assert passes(talk.call("Agent"))
    [record] = paths.home.rglob("dispatch/*.json")
    record.unlink()
    assert "damaged or lost" in talk.call("Agent").reason
    talk.say("Go on with the report.")
    assert passes(talk.call("Agent"))


def test_an_agents_cap_holds_for_all_below_it_to_a_depth_of_two(talk):
    talk.configure("[agents.boss]\ncap_dispatch = true")
    assert passes(talk.call("Agent", agent_name="boss"))
    talk.event(Moment.SUBAGENT_START, **within("child"))
    assert passes(talk.call("Agent", **within("child")))
    talk.event(Moment.SUBAGENT_START, **within("grandchild"))
    assert "depth 3" in talk.call("Agent", **within("grandchild")).reason
    assert passes(talk.call("Agent", **within("child")))


def test_each_task_of_a_batch_counts(talk):
    talk.configure(PROJECT + "max_dispatches = 3")
    batch = ToolCall("delegate_task", {"tasks": [{}, {}]})
    assert [passes(talk.call(each)) for each in (batch, batch, "Agent", "Agent")] == [1, 0, 1, 0]


def test_one_run_of_the_hook_spends_once_however_often_it_is_judged(talk):
    talk.configure(PROJECT + "max_dispatches = 2")
    assert [passes(talk.call("Agent", id=id, invocation=id)) for id in "aabbc"] == [1, 1, 1, 1, 0]


def test_a_dispatch_that_never_started_is_given_back_and_one_that_ran_is_not(talk):
    talk.configure(PROJECT + "max_dispatches = 1")
    talk.call("Agent", invocation="denied")
    denied = Event("claude", Moment.BEFORE_TOOL, "talk", tool=ToolCall("Agent"), invocation="denied")
    hand_back(denied, talk.situation.coordination_dir)
    assert passes(talk.call(ToolCall("Agent", id="1")))
    talk.event(Moment.AFTER_TOOL, tool=ToolCall("Agent", id="1", failed=True))
    assert passes(talk.call(ToolCall("Agent", id="2")))
    talk.event(Moment.SUBAGENT_START, **within("child"))
    talk.event(Moment.AFTER_TOOL, tool=ToolCall("Agent", id="2", failed=True))
    assert not passes(talk.call("Agent"))


def test_dispatches_at_the_same_time_share_one_count(talk):
    talk.configure(PROJECT + "max_dispatches = 3")
    with ThreadPoolExecutor(8) as pool:
        assert sum(map(passes, pool.map(talk.call, ["Agent"] * 16))) == 3


def test_the_count_outlives_the_process_that_kept_it():
    cli.wire()
    cli.write_config('[workstreams.all]\npaths = ["~"]\nmax_dispatches = 1')
    first, second = (cli.call_hook(cli.shell_payload("", tool_name="Agent")).denial for _ in range(2))
    assert first is None and "capped at 1" in second


def test_a_name_that_matches_no_tool_is_a_warning(talk):
    talk.configure('[agents.a]\ntools = ["Raed", "web*", "mcp__books__*", "TERMINAL"]')
    (outcome,) = map(inspect, tool_names.orders(talk.situation))
    (finding,) = outcome.findings
    assert outcome.ok and "'Raed'" in finding.detail and finding.remedy == "Did you mean read?"


def test_the_tables_that_the_first_release_stored_bind_without_the_newer_keys(talk, paths):
    cli.write_config(PROJECT)
    load_policy(paths, store=True)
    agent = {"tools": ["Read"], "cap_dispatch": False, "max_depth": 2, "max_dispatches": 12}
    books = agent | {"tools": ["Read", "Grep"], "paths": ["~/project"], "channels": [], "confine": False}
    stored = json.loads(paths.policy_file.read_text())
    stored["valid"] = {"agents": {"helper": agent}, "workstreams": {"books": books}}
    paths.policy_file.write_text(json.dumps(stored))
    cli.write_config("oops")
    talk.situation = Situation.load(paths)
    assert talk.say("Check the invoices.") == talk.call("Grep") == ABSTAIN
    assert "[workstreams.books]" in talk.call("Glob").reason
    assert "[agents.helper]" in talk.call("Grep", agent_name="helper", **within("a")).reason
    assert passes(talk.call("Read", agent_name="helper", **within("a")))
    for order in (*tool_names.orders(talk.situation), *unmatched.orders(talk.situation)):
        assert all(each.warning for each in inspect(order).findings)

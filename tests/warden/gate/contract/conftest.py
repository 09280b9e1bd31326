import pytest

from tests.support.conversation import Conversation


@pytest.fixture
def talk():
    """A conversation in which PandaDoc is pinned."""
    talk = Conversation()
    talk.say("Get the contract over to them.")
    return talk

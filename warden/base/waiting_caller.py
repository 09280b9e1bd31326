"""How a running guard keeps in touch with whoever waits for the hook call."""

from collections.abc import Callable
from contextvars import ContextVar


class Cancelled(BaseException):
    """The caller has gone. It is no Exception, so that nothing on the way takes it for a broken guard."""


# The server and the fallback each set this. It ends the call if nobody waits any more.
# Given True, it also asks the caller to wait a little longer.
keep_waiting: ContextVar[Callable[[bool], None]] = ContextVar("keep_waiting", default=lambda longer: None)

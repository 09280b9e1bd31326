"""The one line that tells the user that a ban or a hold has begun or ended.

It goes into `Verdict.notice`. A terminal harness shows it at once, and the plugin of a chat harness adds it
to the turn's reply.
"""


def begun(what: str, reply: str) -> str:
    """`what` completes "holding back", as "changes" and "pushes" do. `reply` is one that ends it."""
    return f'warden: holding back {what} until you say "{reply}".'


def ended(what: str) -> str:
    return f"warden: no longer holding back {what}."

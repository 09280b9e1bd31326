"""The client is no longer compiled."""

from warden.installation import Installation


def put_in_place(installation: Installation) -> None:
    pass

"""Change files safely: on trial, with a checksummed way back. See docs/rollback.md."""

# Hooks import this package before every tool call, so each name is loaded on first use.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from rollback.bundles import Bundle, find_bundle, last_publish, list_bundles
    from rollback.entries import Change, Entry
    from rollback.errors import Busy, ChangedSince, Damaged, Refused, RollbackError
    from rollback.manifest import Manifest
    from rollback.operations import publish, publish_release, remove_release, roll_back
    from rollback.releases import restore_release, verify_release
    from rollback.report import Failure, Outcome, Report, StaleProcess
    from rollback.retention import prune
    from rollback.steps import Steps
    from rollback.store import Release, Store

__all__ = [
    "Bundle",
    "Busy",
    "Change",
    "ChangedSince",
    "Damaged",
    "Entry",
    "Failure",
    "Manifest",
    "Outcome",
    "Refused",
    "Release",
    "Report",
    "RollbackError",
    "StaleProcess",
    "Steps",
    "Store",
    "find_bundle",
    "last_publish",
    "list_bundles",
    "prune",
    "publish",
    "publish_release",
    "remove_release",
    "restore_release",
    "roll_back",
    "verify_release",
]

_MODULES = {
    "bundles": ["Bundle", "find_bundle", "last_publish", "list_bundles"],
    "entries": ["Change", "Entry"],
    "errors": ["Busy", "ChangedSince", "Damaged", "Refused", "RollbackError"],
    "manifest": ["Manifest"],
    "operations": ["publish", "publish_release", "remove_release", "roll_back"],
    "releases": ["restore_release", "verify_release"],
    "report": ["Failure", "Outcome", "Report", "StaleProcess"],
    "retention": ["prune"],
    "steps": ["Steps"],
    "store": ["Release", "Store"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(__import__(f"rollback.{module}", fromlist=names), name)
        raise AttributeError(f"module 'rollback' has no attribute {name!r}")

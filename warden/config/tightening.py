"""What an account's own config adds to the managed policy. A key that is not named here has no effect."""

from typing import Any

from warden.config.policy import Policy

# They decide no call. They say where the account's records go, and how it hears of trouble.
_PERSONAL = (
    *("coordination_dir", "logs_seconds", "logs_bytes", "memory_stale_seconds"),
    *("alert_urls", "digest_urls", "digest_seconds", "desktop", "alert_chat"),
)
_CHOICES = ("contract", "authority", "self_change", "capabilities", "inform", "on_failure")
_STRICTNESS = ("off", "observe", "enforce", "allow", "log", "ask", "deny")  # rising, for each key's values
_LONGER_IS_STRICTER = ("ban_seconds", "contract_seconds")


def without_personal(managed: Policy) -> Policy:
    """Fit for every account to read: an alert's URL holds a token, and a command or a source may."""
    private = (*_PERSONAL, "memory_command", "guards", "orders")
    return managed._replace(**{name: Policy._field_defaults[name] for name in private})


def tightened(managed: Policy, own: Policy, *, in_force: bool) -> Policy:
    """Unless the account's policy is `in_force`, only its personal keys count."""
    fields: dict[str, Any] = {name: getattr(own, name) for name in _PERSONAL}
    fields["logs_text"] = managed.logs_text and own.logs_text
    if in_force:
        for name in _CHOICES:
            fields[name] = max(getattr(managed, name), getattr(own, name), key=_STRICTNESS.index)
        fields |= {name: max(getattr(managed, name), getattr(own, name)) for name in _LONGER_IS_STRICTER}
        writing = {tool: effect for tool, effect in own.tool_effects.items() if effect == "write"}
        denying = {rule: then for rule, then in own.rules.items() if then == "deny"}
        fields |= {
            "tool_effects": {**managed.tool_effects, **writing},
            "rules": {**managed.rules, **denying},
            # The closest table counts, so an account's could take a call out of a managed one.
            "agents": managed.agents or own.agents,
            "workstreams": managed.workstreams or own.workstreams,
        }
    return managed._replace(**fields)

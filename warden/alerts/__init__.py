"""Alerts: stored by `store`, addressed by `outbox`, delivered by `sender`, which `delivery` runs."""

"""The resident process: it keeps the orders, answers the hooks and sends the alerts."""

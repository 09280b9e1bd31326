"""`make bench`. Compare ratios from one run: absolute times say more about the machine than about warden."""

---
defaults: &defaults
    timeout: 30
terminal:
    <<: *defaults
plugins:   # none yet
since: 2026-01-02
model: small
toolsets:
- hermes-cli
plugins:
  enabled:
  - notes # keeps my diary
  disabled: []
hooks:
  pre_tool_call:
  - command: ~/bin/check
    timeout: 5
telegram:
  channel_prompts:
    -100123: "Be brief \u2014 very."
_config_version: 23

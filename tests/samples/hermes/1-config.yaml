# My agent. Café hours only.
model:
  provider: custom
  default: small  # the cheap one
  base_url: "http://127.0.0.1:8000/v1"

agent:
  personalities:
    brief: |
      Answer in one line.
      # This is not a comment.

# fallback_model:
#   provider: none

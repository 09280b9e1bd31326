argument_specs:
  main:
    short_description: Install warden for every account, with a policy and pinned guards
    description:
      - Give either O(warden_wheel), or O(warden_git_url) and O(warden_git_commit). The role needs root.
      - It fails unless C(warden status --managed) is good at the end.
    options:
      warden_policy:
        description: The text of /etc/warden/warden.toml. The guards that it declares are made live.
        type: str
        required: true
      warden_wheel:
        description: A wheel of warden on the control node. It is looked up as the source of a copy is.
        type: str
        default: ""
      warden_git_url:
        description: The URL of warden's repository, with a scheme such as https or ssh. Each host fetches it.
        type: str
        default: ""
      warden_git_commit:
        description: The whole id of a commit there.
        type: str
        default: ""
      warden_harnesses:
        description: The harnesses to wire. By default, all that can be locked.
        type: list
        elements: str
        default: []
      warden_service:
        description: Whether to install the system service that heals the hooks. Turn it off for an image.
        type: bool
        default: true
      warden_python:
        description: Python 3.11 or newer, with its venv module. Only root may be able to change it.
        type: str
        default: /usr/bin/python3
      warden_pip_arguments:
        description: More arguments for C(pip install), such as an index or a file of constraints.
        type: list
        elements: str
        default: []
      warden_system_root:
        description: A folder that comes before each path that is written, to try the role out.
        type: str
        default: ""

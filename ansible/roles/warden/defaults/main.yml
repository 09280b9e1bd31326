# meta/argument_specs.yml describes each of these.
warden_wheel: ""
warden_git_url: ""
warden_git_commit: ""
warden_harnesses: []
warden_service: true
warden_python: /usr/bin/python3
warden_pip_arguments: []
warden_system_root: ""

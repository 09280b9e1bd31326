_warden_policy_file: "{{ warden_system_root }}/etc/warden/warden.toml"
_warden_releases: "{{ warden_system_root }}/opt/warden/releases"
_warden_program: "{{ _warden_release }}/venv/bin/warden"
_warden_wheel_copy: "{{ _warden_release }}/{{ warden_wheel | basename }}"
_warden_requirement: >-
  {{ _warden_wheel_copy if warden_wheel
     else 'git+' ~ warden_git_url | regex_replace('^git[+]', '') ~ '@' ~ warden_git_commit }}
_warden_install: >-
  {{ [_warden_program, 'install', '--managed']
     + warden_harnesses | map('regex_replace', '^', '--harness=') | list
     + ([] if warden_service | bool else ['--no-service']) }}

# Tries a policy under an empty system root. Exit status 1 only says that nothing is installed there.
_warden_try_policy: |
  trial=$(mktemp -d) && mkdir -p "$trial/etc/warden" && cp "$2" "$trial/etc/warden/warden.toml" || exit
  WARDEN_SYSTEM_ROOT=$trial "$1" status --managed >&2
  status=$?
  rm -r "$trial"
  [ $status -le 1 ]

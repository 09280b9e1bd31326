- name: Require one source of warden
  ansible.builtin.assert:
    that:
      - (warden_wheel | length > 0) != (warden_git_url | length > 0)
      - warden_wheel | length > 0 or warden_git_commit is match('[0-9a-f]{40}$')
    fail_msg: >-
      Set either warden_wheel, or warden_git_url and warden_git_commit with all 40 digits of a commit's id.
      Nothing was changed.
    quiet: true

- name: Build the release
  ansible.builtin.import_tasks: build.yml

- name: Put the release and the policy in force
  ansible.builtin.import_tasks: activate.yml
  environment:
    WARDEN_SYSTEM_ROOT: "{{ warden_system_root }}"

- name: Find the other releases
  ansible.builtin.find:
    paths: ["{{ _warden_releases }}"]
    file_type: directory
    excludes: ["{{ _warden_release | basename }}"]
  register: _warden_others
  when: not (ansible_check_mode and _warden_folders is changed)

- name: Remove them, now that the status is good
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: "{{ _warden_others.files | default([]) | map(attribute='path') }}"

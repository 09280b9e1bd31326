# Each release has an environment of its own, so the old one guards until the new one is whole.

- name: Ask Python for its version
  ansible.builtin.command:
    argv: ["{{ warden_python }}", -I, -c, "import sys; print(sys.version_info[:2])"]
  register: _warden_python_version
  check_mode: false
  changed_when: false

- name: Take the wheel's checksum
  ansible.builtin.stat:
    path: >-
      {{ query('ansible.builtin.first_found', ['files/' ~ warden_wheel, warden_wheel], skip=true) | first
         | default(undef(hint='The control node has no file ' ~ warden_wheel ~ '. Nothing was changed.')) }}
    checksum_algorithm: sha256
    follow: true
  register: _warden_wheel_file
  delegate_to: localhost
  become: false
  vars:
    ansible_become: false # an inventory's value would outrank the keyword
  when: warden_wheel | length > 0

- name: Name the release after all that goes into it
  ansible.builtin.set_fact:
    _warden_release: "{{ _warden_releases }}/{{ _warden_source[:12] }}-{{ (_warden_tools | to_json | hash('sha256'))[:8] }}"
  vars:
    _warden_source: "{{ _warden_wheel_file.stat.checksum if warden_wheel else warden_git_commit }}"
    _warden_tools: ["{{ warden_python }}", "{{ _warden_python_version.stdout }}", "{{ warden_pip_arguments }}"]

- name: Make root's folders
  ansible.builtin.file:
    path: "{{ item }}"
    state: directory
    owner: 0
    mode: "0755"
  loop:
    - "{{ _warden_releases | dirname }}"
    - "{{ _warden_releases }}"
    - "{{ _warden_release }}"
    - "{{ _warden_policy_file | dirname }}"
  register: _warden_folders

- name: Copy the wheel
  ansible.builtin.copy:
    src: "{{ _warden_wheel_file.stat.path }}"
    dest: "{{ _warden_wheel_copy }}"
    owner: 0
    mode: "0644"
  diff: false
  when: warden_wheel | length > 0

# The pip module would take a half-built environment for a whole one.
- name: Build the environment
  ansible.builtin.shell:
    cmd: |
      set -e
      umask 022
      cd {{ _warden_release | quote }}
      {{ warden_python | quote }} -I -m venv --clear venv
      venv/bin/python -I -m pip install --quiet {{ (warden_pip_arguments + [_warden_requirement]) | map('quote') | join(' ') }}
      touch venv/.built
    creates: "{{ _warden_release }}/venv/.built"
  register: _warden_build

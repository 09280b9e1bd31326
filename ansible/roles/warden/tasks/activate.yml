- name: Lay down the policy, if it is valid
  ansible.builtin.copy:
    content: "{{ warden_policy }}"
    dest: "{{ _warden_policy_file }}"
    owner: 0
    mode: "0600"
    backup: true
    validate: /bin/sh -c {{ _warden_try_policy | quote }} sh {{ _warden_program | quote | replace('%', '%%') }} %s
  diff: false # an alert's URL holds its token
  register: _warden_policy

# Check mode has built no new release and laid down no new policy, so there warden cannot be asked about them.
- name: Ask warden what is to do
  when: not (ansible_check_mode and (_warden_build is changed or _warden_policy is changed))
  check_mode: false
  block:
    - name: Plan the install
      ansible.builtin.command:
        argv: "{{ _warden_install + ['--dry-run'] }}"
      register: _warden_plan
      changed_when: false

    - name: Take the status before
      ansible.builtin.command: &status
        argv: ["{{ _warden_program }}", status, --managed, --json]
      register: _warden_before
      changed_when: false
      failed_when: "'\"orders\"' not in _warden_before.stdout"

- name: Decide what to run
  ansible.builtin.set_fact:
    _warden_installs: >-
      {{ _warden_plan is skipped or _warden_plan.stdout_lines[-1] != 'There is nothing to change.'
         or _warden_failing | selectattr('id', 'eq', 'supervisor') | list | length > 0 }}
    _warden_heals: "{{ _warden_failing | selectattr('remedy', 'search', 'warden heal') | list | length > 0 }}"
    _warden_syncs: >-
      {{ _warden_plan is skipped or _warden_orders | selectattr('remedy', 'search', 'guard sync') | list | length > 0 }}
  vars:
    _warden_orders: "{{ [] if _warden_before is skipped else (_warden_before.stdout | from_json).orders }}"
    _warden_failing: "{{ _warden_orders | rejectattr('ok') }}"

# With `removes`, check mode reports a command as a change. Without it, it would be skipped.
- name: Wire the harnesses and start the service
  ansible.builtin.command:
    argv: "{{ _warden_install + ['--yes'] }}"
    removes: /
  when: _warden_installs

- name: Put warden on the PATH
  ansible.builtin.file:
    src: "{{ _warden_program }}"
    dest: "{{ warden_system_root }}/usr/local/bin/warden"
    state: link
    follow: false
    force: "{{ ansible_check_mode }}" # there the program may not exist

- name: Sync the declared guards
  ansible.builtin.command:
    argv: ["{{ _warden_program }}", guard, sync, --managed, --yes, --json]
    removes: /
  register: _warden_sync
  changed_when: >-
    ansible_check_mode or _warden_sync.rc != 0 or (_warden_sync.stdout | from_json).outcome != 'unchanged'
  when: _warden_syncs or _warden_installs

- name: Heal what is damaged
  ansible.builtin.command:
    argv: ["{{ _warden_program }}", heal, --managed]
    removes: /
  failed_when: false # the status says what is left
  when: _warden_heals

- name: Take the status after
  ansible.builtin.command: *status
  register: _warden_after
  changed_when: false
  failed_when: "'\"orders\"' not in _warden_after.stdout"
  when: not ansible_check_mode and (_warden_installs or _warden_syncs or _warden_heals)

- name: Fail on a bad status
  ansible.builtin.fail:
    msg: |-
      The status of warden is bad:
      {% for order in (_warden_status.stdout | from_json).orders | rejectattr('ok') %}
      {{ order.id }}: {{ order.detail }} {{ order.remedy }}
      {% endfor %}
  vars:
    _warden_status: "{{ _warden_before if _warden_after is skipped else _warden_after }}"
  when:
    - not (ansible_check_mode and (_warden_installs or _warden_syncs or _warden_heals))
    - _warden_status.rc != 0

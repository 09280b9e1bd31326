galaxy_info:
  author: The warden project
  description: Installs warden for every account, with a policy and pinned guards.
  license: MIT
  min_ansible_version: "2.19"
dependencies: []

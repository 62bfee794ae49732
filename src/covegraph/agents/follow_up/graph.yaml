description: Reword the last message of a conversation so that it stands alone.
task: .
nodes:
  draft: {kind: generate, template: standalone.j2}
output:
  answer: draft

description: Like factored, then verify the revision again until it stops changing.
extends: factored
settings:
  repeats: 2   # the most rounds after the first
nodes:
  current: {after: draft, kind: set, value: final | default(draft)}
  passages: {text: current}
  # A later round adds the claims of the passages that a revision brought in.
  found:
    after: checked
    kind: set
    value: >-
      found + checked | rejectattr('passage', 'in', draft) | gather('answers')
      if found is defined else checked | gather('answers')
  final:
    into: current
    next: {to: current, when: final and final != current, at_most: "${repeats}"}
output:
  claims: found

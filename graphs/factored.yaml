description: Answer each verification question in its own prompt, blind to the draft.
extends: baseline
settings:
  strategy: open   # or yes_no, or rule
nodes:
  passages: {kind: split}
  checked:
    kind: map
    over: passages
    blind: false
    nodes:
      checks: {kind: plan, strategy: "${strategy}"}
      answers:
        kind: map
        over: checks
        sees: [question]
        nodes:
          answer: {kind: generate, template: answer.j2}
      revised:
        kind: generate
        template: revise.j2
        when: answers | selectattr('answer') | list
        otherwise: "'' if answers else passage"   # only a passage with no facts is kept unchecked
  final: {kind: join, over: checked, field: revised}
output:
  answer: final
  claims: checked | gather('answers')

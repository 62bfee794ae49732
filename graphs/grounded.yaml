description: Like gated, with each question answered from evidence and each claim cited.
extends: gated
settings:
  fallback: false   # where the evidence is silent, ask the model's memory
nodes:
  purpose: {when: "false"}   # whoever gives evidence wants even a letter checked
  checked:
    nodes:
      found: {after: checks, kind: retrieve, over: checks, fallback: "${fallback}"}
      answers:
        over: found
        sees: [question, evidence]
        nodes:
          reply: null
          cited: {kind: recall, template: read.j2, cite: evidence, when: evidence}
          recalled:
            kind: recall
            template: recall.j2
            when: settings.fallback and not cited
            otherwise: cited
      claims: {reply: recalled}
  tempered: {after: checked, kind: temper, over: checked}
  second: {when: "false"}   # the model's memory is no evidence
  weighed: {otherwise: tempered}
  doubts: {when: "false"}

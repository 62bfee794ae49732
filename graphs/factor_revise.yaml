description: Like factored, then cross-check each fact and rewrite from those that hold.
extends: factored
nodes:
  checked:
    nodes:
      verdicts:
        after: answers
        kind: map
        over: answers
        blind: false
        nodes:
          crosscheck:
            kind: generate
            template: crosscheck.j2
            when: answer
            otherwise: "{'verdict': 'unverified', 'fact': ''}"
          verdict: {kind: set, value: crosscheck.verdict}
          fact: {kind: set, value: "claim if verdict == 'consistent' else crosscheck.fact"}
      facts: {after: verdicts, kind: filter, over: verdicts, keep: fact}
      revised: {template: rewrite.j2, when: facts}
output:
  claims: checked | gather('verdicts')

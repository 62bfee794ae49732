description: Like factored, then cross-check each fact and rewrite from those that hold.
extends: factored
settings:
  judged: false   # the judge takes the place of the paper's cross-check. --judge turns this on
nodes:
  checked:
    nodes:
      weighed: {after: answers, kind: judge, over: answers, when: settings.judged}
      decided: {after: weighed, kind: decide, over: weighed, when: settings.judged}
      verdicts:
        after: decided
        kind: map
        over: decided
        blind: false
        nodes:
          crosscheck:
            kind: generate
            template: crosscheck.j2
            when: answer and not settings.judged
            otherwise: "{'verdict': verdict | default('unverified'), 'fact': ''}"
          verdict: {kind: set, value: crosscheck.verdict}
          fact: {kind: set, value: "claim if verdict == 'consistent' else crosscheck.fact"}
      facts: {after: verdicts, kind: filter, over: verdicts, keep: fact}
      revised: {template: rewrite.j2, when: facts}
output:
  claims: checked | gather('verdicts')

description: FActScore. Split a text into atomic facts, and judge each against the evidence.
task: factscore
settings:
  atomic: true   # false judges whole sentences, so an NLI judge needs no language model
nodes:
  sentences: {kind: split}
  checked:
    kind: map
    over: sentences
    blind: false
    nodes:
      facts:
        kind: generate
        template: facts.j2
        model: drafter   # the verifier is the judge, which may be unable to write
        when: settings.atomic
        otherwise: "[{'claim': passage, 'span': [start, start + passage | length]}]"
      sourced: {kind: retrieve, over: facts, by: claim, words: 150}
      judged:
        kind: map
        over: sourced
        blind: false
        nodes:
          support:
            kind: generate
            template: judge.j2
            when: evidence
            otherwise: "{'verdict': 'inconsistent', 'confidence': 0}"
          verdict: {kind: set, value: support.verdict}
          confidence: {kind: set, value: support.confidence}
          citations: {kind: set, value: evidence}
output:
  answer: draft
  claims: checked | gather('judged')

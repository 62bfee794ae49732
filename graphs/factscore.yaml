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
        when: settings.atomic
        otherwise: "[{'claim': passage, 'span': [start, start + passage | length]}]"
      sourced: {kind: retrieve, over: facts, by: claim, words: 150}
      weighed: {kind: judge, over: sourced}
      judged:   # a fact that the evidence does not support counts as false
        kind: decide
        over: weighed
        confidence: support
        refute: "'failure' not in findings | map(attribute='kind')"
output:
  answer: draft
  claims: checked | gather('judged')

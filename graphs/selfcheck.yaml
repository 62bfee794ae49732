description: After SelfCheckGPT. Sample more answers, and keep the sentences that they support.
extends: baseline
settings:
  samples: 3
  temperature: 0.7
  threshold: 0.3     # the confidence that a sentence needs
  unverified: drop   # or keep, for text under review
nodes:
  samples:
    kind: map
    over: range(settings.samples)
    sees: [query, item]
    nodes:
      text: {kind: generate, template: draft.j2, temperature: "${temperature}", sample: item}
  passages: {kind: split}
  checked:
    kind: map
    over: passages
    blind: false
    nodes:
      stated: {kind: claims}   # with no template, each sentence or item is one claim
      judged: {kind: judge, over: stated, against: "samples | map(attribute='text') | list"}
      claims:
        kind: decide
        over: judged
        confidence: findings | selectattr('kind', 'eq', 'judgement') | sum('support') / settings.samples
        confirm: agreed and not disputed and confidence >= settings.threshold
        refute: findings | selectattr('kind', 'eq', 'judgement') | sum('conflict') > settings.samples / 2
  final: {kind: splice, over: checked, unverified: "${unverified}"}
output: {answer: final.answer, claims: final.claims}

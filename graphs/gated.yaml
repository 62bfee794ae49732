description: Check each claim with a blind question, and keep only what holds. The default.
extends: baseline
settings:
  threshold: 0.3     # the confidence that a claim needs
  sure: 0.7          # the probability that another answer needs to refute it
  correct: true      # replace a refuted value, where the blind answer fits
  unverified: drop   # or keep, for text under review
  review: false      # interrupt, so that a person decides on doubtful claims
nodes:
  purpose: {kind: purpose}   # a poem or an opinion has nothing to verify
  passages: {kind: split}
  checked:
    kind: map
    over: passages
    blind: false
    nodes:
      checks: {kind: claims}
      answers:
        kind: map
        over: checks
        sees: [question]
        nodes:
          reply: {kind: recall, template: recall.j2}
      claims: {kind: compare, over: answers, threshold: "${threshold}", sure: "${sure}"}
  second:   # a fresh answer to the query, if a question may have missed its claim
    kind: map
    over: "[1]"
    sees: [query]
    when: >-
      query and settings.unverified == 'drop' and checked | gather('claims')
      | selectattr('loose', 'true') | selectattr('verdict', 'eq', 'unverified') | list
    nodes:
      account: {kind: recall, template: account.j2, samples: 1}
  weighed:
    kind: corroborate
    over: checked
    account: second[0].account
    threshold: ${threshold}
    when: second
    otherwise: checked
  doubts: {kind: doubts, over: weighed, when: "settings.unverified == 'drop'"}
  again:   # a fuller answer to each question that left its claim in doubt
    kind: map
    over: doubts
    sees: [question]
    nodes:
      reply: {kind: recall, template: explain.j2}
  decided:
    kind: reconsider
    over: weighed
    answers: again
    threshold: ${threshold}
    sure: ${sure}
    when: again
    otherwise: weighed
  reviewed: {kind: review, over: decided, when: settings.review, otherwise: decided}
  final: {kind: splice, over: reviewed, unverified: "${unverified}", correct: "${correct}"}
output: {answer: final.answer, claims: final.claims}

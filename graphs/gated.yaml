description: Test each claim against a blind answer, and keep only what holds. The default.
extends: baseline
settings:
  threshold: 0.3     # the confidence that a claim needs
  sure: 0.7          # the conflict that refutes one
  correct: true      # put a refuted claim right, or only remove it
  unverified: drop   # or keep, for text under review
  fallback: false    # where evidence is given but silent, ask the model's memory
  review: false      # interrupt, so that a person decides on doubtful claims
nodes:
  passages: {kind: split, headings: true}
  checked:
    kind: map        # every sentence at once; a list is one passage
    over: passages
    blind: false
    nodes:
      # 1. Restate it as claims that stand alone, each with an open question.
      stated: {kind: claims, template: claims.j2, long_template: split.j2, conditions: conditions.j2}
      # 2. Gather findings: passages if the run has evidence, or else blind answers.
      found: {kind: retrieve, over: stated, by: statement, words: 150, optional: true}
      answered: {kind: answer, over: found, template: recall.j2, where: evidence is none,
        in_turn: settings.unverified == 'drop'}
      # 3. Judge each whole claim. An item that has not failed is asked what was left waiting.
      judged: {kind: judge, over: answered}
      rest: {kind: answer, over: judged, template: recall.j2, where: waiting and not item_disputed}
      all_judged: {kind: judge, over: rest}
      # In doubt, ask again. Before dropping prose, ask the query again.
      again: {kind: answer, over: all_judged, template: explain.j2, follow_up: true, where: "
        not (agreed and support >= settings.threshold or conflict >= settings.sure)
        and not (item_disputed or hearsay) and (evidence is none or settings.fallback)"}
      rejudged: {kind: judge, over: again}
      retold: {kind: account, over: rejudged, template: account.j2, where: "
        settings.unverified == 'drop' and evidence is none and not (item or agreed or disputed or hearsay)"}
      weighed: {kind: judge, over: retold}
      # 4. Decide. Nothing else sets a verdict.
      decided:
        kind: decide
        over: weighed
        confidence: (0.1 + 0.9 * support) * (1 - conflict)
        confirm: agreed and not disputed and confidence >= settings.threshold
        refute: conflict >= settings.sure and not (agreed or hearsay)
      # 5. Mend the sentence, if the judge accepts the change.
      claims: {kind: edit, over: decided, template: mend.j2, unverified: "${unverified}", correct: "${correct}"}
  reviewed: {kind: review, over: checked, when: settings.review}
  final: {kind: splice, over: reviewed, unverified: "${unverified}"}
output: {answer: final.answer, claims: final.claims}

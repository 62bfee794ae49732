description: Judge each sentence against evidence that the run must have, and cite what decided it.
extends: baseline
settings:
  threshold: 0.3     # the confidence that a claim needs
  doubt: 0.24        # with less than this, it is unsupported
  sure: 0.7          # the conflict that refutes one
  calibrated: false  # whether the weights were fitted to a judge that is a language model
  correct: true      # put a refuted claim right, or only remove it
  unverified: drop   # or keep, for text under review
  fallback: false    # where the evidence is silent, ask the model's memory
  review: false      # interrupt, so that a person decides on doubtful claims
nodes:
  passages: {kind: split, headings: true}
  checked:
    kind: map        # every sentence at once; a list is one passage
    over: passages
    blind: false
    nodes:
      # 1. Judge the whole sentence against the passages that cover it. This needs only the judge.
      stated: {kind: claims, template: claims.j2, conditions: conditions.j2, sparing: true}
      found: {kind: retrieve, over: stated, by: statement, words: 150, fallback: "${fallback}"}
      judged: {kind: judge, over: found, apart: true}
      factual: {kind: exempt, over: judged, template: small_talk.j2,
        where: classified and not item and words < 15 and (not agreed or novel == words)}
      # 2. Split a doubtful one, where that saves its true half or the judge is a language model.
      parts: {kind: claims, template: claims.j2, long_template: split.j2, when: "
        factual and not factual[0].agreed and not factual | selectattr('item', 'defined') | list
        and (settings.unverified == 'drop' or settings.fallback or not factual[0].classified)"}
      refound: {kind: retrieve, over: parts, by: statement, words: 150, fallback: "${fallback}"}
      rejudged: {kind: judge, over: refound, apart: true}
      recalled:
        kind: answer
        over: rejudged if parts or parts == [] and not factual[0].classified else factual
        template: explain.j2
        where: settings.fallback and not (agreed or disputed or hearsay)
      weighed: {kind: judge, over: recalled}
      # 3. Decide. Nothing else sets a verdict.
      decided:
        kind: decide
        over: weighed
        weights:     # fitted to the nli judge. `cove calibrate` fits them to your own rows
          "1": -0.91
          support | logit: 0.149
          conflict | logit: -0.139
          words | log1p: 0.72
          novel | log1p: -1.061
          novel_figures > 0: -1.569
          denied > 0: -1.885
          label and (novel > 1 or not disputed): 3.595
        confidence: "fitted if (classified or settings.calibrated)
          and 'answer' not in findings | map(attribute='kind') else (0.1 + 0.9 * support) * (1 - conflict)"
        confirm: agreed and not disputed and confidence >= [settings.threshold, settings.doubt] | max
        # A classifier can be believed on a short claim. On a long one it often misses a paraphrase.
        refute: "conflict >= settings.sure and not agreed and (not label or novel < 2 < words) and (
          direct is none or direct >= (0.98 if novel_figures or 2 * novel <= words <= 10 else 0.997))"
        unsupported: "confidence < settings.doubt
          or classified and words <= 8 and (support < 0.02 or disputed) and not label"
      # 4. Mend the sentence, if the judge accepts the change.
      claims: {kind: edit, over: decided, template: mend.j2, unverified: "${unverified}", correct: "${correct}"}
  reviewed: {kind: review, over: checked, when: settings.review}
  final: {kind: splice, over: reviewed, unverified: "${unverified}"}
output: {answer: final.answer, claims: final.claims}

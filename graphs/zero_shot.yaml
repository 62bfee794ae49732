description: The paper's instruction-tuned baseline. Ask through the chat template, check nothing.
settings:
  own_draft: true   # a rival to the few-shot draft, so `cove eval` does not hand it one
  ner: false        # reduce the reply to its named entities, as the paper does for lists
nodes:
  draft: {kind: generate, template: zero_shot.j2}
  named: {kind: entities, of: draft, when: settings.ner, otherwise: draft}
output: {answer: named}

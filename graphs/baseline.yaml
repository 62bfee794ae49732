description: Answer with a few-shot prompt and check nothing.
nodes:
  draft: {kind: generate, template: draft.j2}
output: {answer: draft}

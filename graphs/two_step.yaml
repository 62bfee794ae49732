description: Answer all of a passage's questions in one prompt, blind to the draft.
extends: factored
nodes:
  checked:
    nodes:
      answers:
        together: true
        nodes:
          answer: {template: answer_all.j2}

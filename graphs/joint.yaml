description: Plan and answer the questions in one prompt, which sees the draft.
extends: factored
nodes:
  checked:
    nodes:
      checks: {when: settings.strategy == 'rule'}   # otherwise the model words them as it goes
      answers: {kind: generate, template: "joint_${strategy}.j2", screen: false}

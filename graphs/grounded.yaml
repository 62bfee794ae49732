description: Like gated, against evidence that the run must have, with each claim cited.
extends: gated
nodes:
  checked:
    nodes:
      found: {optional: false, fallback: "${fallback}"}

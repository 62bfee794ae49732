description: Like zero_shot, with "Let's think step by step".
extends: zero_shot
nodes:
  draft: {template: zero_shot_cot.j2}

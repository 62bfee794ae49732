description: Splits sentences into atomic facts and judges them, for the factscore graph.
unit: sentences
extends: common

description: Questions with one short answer, or a few.
extends: list

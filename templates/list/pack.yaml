description: Questions that ask for some members of a set.
extends: common
unit: items

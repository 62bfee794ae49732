description: Biographies and prose on any subject, checked sentence by sentence.
extends: common
unit: sentences

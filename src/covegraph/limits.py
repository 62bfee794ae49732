"""Every limit on input, set well above real use. docs/limits.md lists them."""

TEXT_CHARS = 500_000  # a query or a draft
SENTENCE_CHARS = 2_000  # a longer one is checked in parts
FILE_BYTES = 200_000_000  # a file that is read whole; `cove run` streams and has no limit
UNPACKED_BYTES = 500_000_000  # a Word, PowerPoint or Excel file, once it is unzipped
REQUEST_BYTES = 10_000_000  # the body of a request to `cove serve`
CLAIMS = 20_000  # items in one map
CALLS = 250_000  # per run; a map shares what is left equally among its branches
LOOP_ROUNDS = 100
SPEC_BYTES = 1_000_000  # one YAML file or template
YAML_DEPTH = 40
YAML_VALUES = 100_000  # after aliases are expanded
TEMPLATE_SECONDS = 2  # of processor time, for one template or expression
TEMPLATE_WORK = 50_000_000  # characters that it may make on the way, kept or not
PROMPT_CHARS = 1_000_000  # what one template or expression may produce

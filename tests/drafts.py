"""Markdown drafts for property tests. `Scripted` keeps, corrects or drops each sentence."""

from hypothesis import strategies as st

TRUE = "Marie Curie discovered radium in 1898."
REFUTED = "Marie Curie was born in Paris."
CORRECTED = "Marie Curie was born in Warsaw."
UNKNOWN = "Dr. J. Smith of the U.K. sailed to Oz."

_sentence = st.sampled_from(
    [
        *[TRUE, REFUTED, UNKNOWN] * 3,
        f"{TRUE} [1]",
        f"{REFUTED} (Source 2)",
        f"**{REFUTED}**",
        f"**{UNKNOWN} {TRUE}**",
        f'She wrote "It glows. It is warm." and {REFUTED}',
        "Good luck!",
        "She was born in Paris.",
        "Run `a. B` now.",
        "It costs 3.50 (or less. Really).",
    ]
)
_sentences = st.lists(_sentence, min_size=1, max_size=3)
_cell = st.sampled_from([TRUE, REFUTED, UNKNOWN, "Paris", "1898"])


def _lines(form):
    return lambda parts: "\n".join(form.format(n=n, text=t) for n, t in enumerate(parts, 1))


_block = st.one_of(
    _sentences.map(" ".join),
    _sentences.map(" ".join),
    _sentences.map("\n".join),
    _sentences.map(_lines("- {text}")),
    _sentences.map(_lines("{n}. {text}")),
    _sentences.map(_lines("> {text}")),
    st.lists(_cell, min_size=1, max_size=3)
    .map(_lines("| {n} | {text} |"))
    .map("| No. | Fact |\n|---|---|\n{}".format),
    st.sampled_from(
        ["# Notes", "## Her life", "Here is more:", "---", "```py\nx = 1. Y\n\nz\n```"]
    ),
    _sentence.map("    {}".format),
    _sentence.map("<p>{}</p>".format),
)
drafts = st.builds(
    lambda lead, blocks, newline: (lead + "\n\n".join(blocks)).replace("\n", newline),
    st.sampled_from(["", "", "\n\n"]),
    st.lists(_block, min_size=1, max_size=5),
    st.sampled_from(["\n", "\n", "\r\n"]),
)


@st.composite
def cut_drafts(draw):
    """A draft, as the pieces in which a server sends it."""
    draft = draw(drafts)
    size = draw(st.sampled_from([1, 4, 30, 300]))
    randomly, pieces = draw(st.randoms(use_true_random=True)), []
    while draft:
        at = randomly.randint(1, size)
        pieces, draft = [*pieces, draft[:at]], draft[at:]
    return pieces

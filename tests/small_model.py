"""The real model that tests run, and a question that it can answer."""

from covegraph.models import Prompt, Request

REPO = "HuggingFaceTB/SmolLM2-135M-Instruct"
CAPITALS = {"Spain": "Madrid", "Peru": "Lima", "Kenya": "Nairobi", "Norway": "Oslo"}


def capital(country, instruction="Name the capital.", chat=False):
    examples = tuple((f"Q: What is the capital of {k}?", v) for k, v in CAPITALS.items())
    prompt = Prompt(f"Q: What is the capital of {country}?", instruction, examples, "A:", chat)
    return Request(prompt, max_tokens=12, stop=("\n",), logprobs=True)

"""Runs in ragas' own environment: a row on each line of input, a result on each of output."""

import asyncio
import json
import math
import sys
import time

TIMEOUT = 3600  # seconds for one call
MAX_TOKENS = 3072  # ragas' own 1,024 would cut off its verdicts on a long answer


def ragas():
    import instructor
    import openai
    from instructor.core import IncompleteOutputException, InstructorRetryException
    from ragas.llms import InstructorLLM
    from ragas.metrics.collections import Faithfulness

    slots = {}

    class Served(InstructorLLM):
        async def agenerate(self, prompt, response_model):
            # Each of the two prompts keeps a slot, so its examples are read once, as ours are.
            self.model_args["extra_body"] = {
                "id_slot": slots.setdefault(response_model, len(slots)),
                "chat_template_kwargs": {"enable_thinking": False},
            }
            return await super().agenerate(prompt, response_model)

    # ragas asks only for JSON by default. Holding a small model to the schema is kinder to it.
    client = openai.AsyncOpenAI(timeout=TIMEOUT, max_retries=0)
    client = instructor.from_openai(client, mode=instructor.Mode.JSON_SCHEMA)
    metric = Faithfulness(Served(client, "local", "openai", temperature=0, max_tokens=MAX_TOKENS))
    runner = asyncio.Runner()

    def check(example):
        began, score, failure = time.perf_counter(), None, None
        try:
            scoring = metric.ascore(example["question"], example["text"], example["contexts"])
            score = runner.run(scoring).value
        except (IncompleteOutputException, InstructorRetryException, ValueError) as error:
            if isinstance(error.__cause__, openai.APIConnectionError):
                raise  # a server that is gone is no fault of ragas
            failure = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        if score is not None and math.isnan(score):
            score, failure = None, "no statements"
        return {
            "seconds": time.perf_counter() - began,
            "flagged": not failure and score < 1,
            "score": score,
            "failure": failure,
        }

    return check


if __name__ == "__main__":
    check = ragas()
    for example in map(json.loads, sys.stdin):
        print(json.dumps(check(example)), flush=True)

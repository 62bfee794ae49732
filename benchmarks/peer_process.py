"""Runs in a peer's own environment: a job on each line of input, a result on each of output.

Peers use the chat route, greedily. Their first call, for the draft, is answered with the fixed one.
"""

import asyncio
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.request import ProxyHandler, Request, build_opener

OPENER = build_opener(ProxyHandler({}))


class Chat:
    def __init__(self, job):
        self.job, self.prompts = job, []

    def __call__(self, prompt):
        job = self.job
        self.prompts.append(prompt)
        if len(self.prompts) == 1:
            return job["draft"]
        messages = [{"role": "user", "content": prompt}]
        body = {"messages": messages, "temperature": 0, "max_tokens": job["max_tokens"]}
        body["chat_template_kwargs"] = {"enable_thinking": False}  # as for covegraph's own calls
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {job['key']}"}
        request = Request(f"{job['url']}/chat/completions", json.dumps(body).encode(), headers)
        with OPENER.open(request) as response:
            return json.load(response)["choices"][0]["message"]["content"]


def lemmas():
    from lemmas.asyncio import acove

    threads = ThreadPoolExecutor(128)

    def run(job, chat):
        async def complete(messages):
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(threads, chat, messages[-1]["content"])

        count = {"n_questions": job["questions"]} if job["questions"] else {}
        result = asyncio.run(acove(complete, job["query"], **count))
        return result.final, result.questions

    return run


def sequential():
    from langchain_chain_of_verification import cove_chains
    from langchain_core.language_models import LLM

    def run(job, chat):
        class Served(LLM):
            _llm_type = "served"

            def _call(self, prompt, *_, **__):
                return chat(prompt)

        is_list = job["task"] == "list"
        kind = (
            cove_chains.WikiDataCategoryListCOVEChain if is_list else cove_chains.LongFormCOVEChain
        )
        chain = kind(Served())()
        chain.chains[-2].use_search_tool = False  # its default searches the web
        result = chain.invoke({"original_question": job["query"]})
        return result["final_answer"], result["verification_questions"].splitlines()

    return run


if __name__ == "__main__":
    run = {"lemmas": lemmas, "langchain-chain-of-verification": sequential}[sys.argv[1]]()
    for job in map(json.loads, sys.stdin):
        chat, began = Chat(job), time.perf_counter()
        answer, questions = run(job, chat)
        seconds, calls = time.perf_counter() - began, len(chat.prompts) - 1
        asked = [question for question in questions if question.strip()]
        result = {"answer": answer, "questions": asked, "seconds": seconds, "calls": calls}
        print(json.dumps(result), flush=True)

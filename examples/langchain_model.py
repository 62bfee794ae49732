"""Use a LangChain model. The argument is a TGI server's address; without it, a local pipeline."""

import sys

from langchain_huggingface import HuggingFaceEndpoint, HuggingFacePipeline

import covegraph

if len(sys.argv) > 1:
    model = HuggingFaceEndpoint(endpoint_url=sys.argv[1])
else:
    model = HuggingFacePipeline.from_model_id(
        "HuggingFaceTB/SmolLM2-1.7B-Instruct", task="text-generation"
    )

print(covegraph.load(model=model).invoke({"query": "Where was Marie Curie born?"})["answer"])

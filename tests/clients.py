"""The providers' real LangChain clients, each aimed at a mock."""

import pytest
from botocore.config import Config
from langchain_anthropic import ChatAnthropic
from langchain_aws import ChatBedrockConverse
from langchain_openai import AzureChatOpenAI, ChatOpenAI

KEY = "key-of-mine"


def chat_openai(server, **fields):
    return ChatOpenAI(model="m", base_url=server.url, api_key=KEY, max_retries=0, **fields)


def responses(server):
    return chat_openai(server, use_responses_api=True)


def azure(server):
    address = {"azure_endpoint": server.url, "azure_deployment": "m", "api_version": "2024-10-21"}
    return AzureChatOpenAI(api_key=KEY, max_retries=0, **address)


def anthropic(server, model="claude-haiku-4-5", **fields):
    return ChatAnthropic(model=model, base_url=server.url, api_key=KEY, max_retries=0, **fields)


def gemini(server):
    pytest.importorskip("google.genai", reason="needs langchain-google-genai 4")
    from langchain_google_genai import ChatGoogleGenerativeAI

    return ChatGoogleGenerativeAI(model="gemini-m", base_url=server.url, api_key=KEY, max_retries=1)


def bedrock(server, model="amazon.nova-lite-v1:0", **fields):
    return ChatBedrockConverse(
        model=model,
        endpoint_url=server.url,
        region_name="us-east-1",
        aws_access_key_id="mine",
        aws_secret_access_key=KEY,
        config=Config(retries={"max_attempts": 0}),
        **fields,
    )

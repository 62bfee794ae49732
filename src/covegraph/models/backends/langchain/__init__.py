"""LangChain's chat models and LLMs, behind our interface."""

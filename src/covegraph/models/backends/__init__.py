"""Models that something else runs: a server, or a LangChain object."""

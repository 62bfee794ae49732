"""Graph files and task packs: read them and check them. Nothing here imports LangGraph."""

"""Models that run on this machine: llama.cpp, the NLI judge, and their downloads."""

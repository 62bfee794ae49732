"""Compiles a checked graph to LangGraph, and runs it."""

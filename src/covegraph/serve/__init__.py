"""Checks for apps in any language: over HTTP, as a proxy or directly, and over MCP."""

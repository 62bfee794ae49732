"""A GPU server's timing. It reads prompts one after another, and caches those that ended."""

import time

REQUEST_SECONDS, PROMPT_TOKEN_SECONDS, OUTPUT_TOKEN_SECONDS = 0.020, 0.0002, 0.025


class Gpu:
    def __init__(self):
        self._prefixes, self._free_at = {}, 0.0

    def reading_seconds(self, uncached):
        now = time.monotonic()
        self._free_at = max(now, self._free_at) + uncached * PROMPT_TOKEN_SECONDS
        return self._free_at - now + REQUEST_SECONDS

    def cached(self, tokens):
        node = self._prefixes
        for at, token in enumerate(tokens):
            if (node := node.get(token)) is None:
                return at
        return len(tokens)

    def remember(self, tokens):
        node = self._prefixes
        for token in tokens:
            node = node.setdefault(token, {})

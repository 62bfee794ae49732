"""Chain-of-Verification as YAML graphs."""

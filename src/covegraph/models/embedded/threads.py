"""How many threads a model may use."""

import os
from contextlib import suppress
from pathlib import Path


def threads() -> int:
    """-1 means every core, which is ruinous in a container that may use only some."""
    if (chosen := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return int(chosen) or -1
    allowed = cores = os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        allowed = len(os.sched_getaffinity(0))
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        allowed = min(allowed, max(1, quota // period))
    return allowed if allowed < cores else -1

"""What a learner's own cells may take, where they are run outside their notebook."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    cell_seconds: int = 30
    test_seconds: int = 180  # A check has its own, shorter limits.
    memory_bytes: int = 2_000_000_000  # Of any one process.
    output_characters: int = 50_000  # Kept for each cell of a kernel.
    restarts: int = 20

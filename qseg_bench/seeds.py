"""Seeds from identity, so that no result depends on what else ran, or in which order."""

import hashlib

import numpy as np


def seed_from(*identity: str | int | None) -> int:
    """A 48-bit seed: spreadsheets, which keep 15 digits, hold it whole."""
    digest = hashlib.blake2b(repr(identity).encode(), digest_size=6).digest()
    return int.from_bytes(digest, "big")


def generator(seed: int) -> np.random.Generator:
    # SFC64 is NumPy's fastest bit generator, and draws are a third of an optimizer's time.
    return np.random.Generator(np.random.SFC64(seed))

"""How many programs a property sees, and which. MEMLAYOUT_EXAMPLES and MEMLAYOUT_SEED override both."""

import os

import hypothesis
from hypothesis import strategies

SEED = int(os.environ.get("MEMLAYOUT_SEED", "0"))


def for_seeds(check, examples):
    """Call `check` with distinct seeds, and say how many. No two values of MEMLAYOUT_SEED share one."""
    seen = set()

    @hypothesis.seed(SEED)
    @hypothesis.settings(
        max_examples=int(os.environ.get("MEMLAYOUT_EXAMPLES", examples)),
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],  # a smaller seed does not give a smaller program
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategies.integers(0, 2**64).map(lambda number: f"{SEED}/{number}"))
    def sample(seed):
        check(seed)
        seen.add(seed)

    sample()
    return len(seen)

"""How many programs a property sees, and which. MEMLAYOUT_EXAMPLES and MEMLAYOUT_SEED override both."""

import os
from collections import Counter

import hypothesis
from hypothesis import strategies

SEED = int(os.environ.get("MEMLAYOUT_SEED", "0"))


def for_seeds(check, examples):
    """Call `check` with distinct seeds, and say how many. No two values of MEMLAYOUT_SEED share one.

    If `check` gives its outcome in words, their tally is printed.
    """
    seen = {}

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
        seen[seed] = check(seed)

    sample()
    for outcome, count in Counter(filter(None, seen.values())).most_common():
        print(f"{count:6} {outcome}")
    return len(seen)

"""The kinds of op: for each, the facts that it gives and the rewrite that those facts allow."""

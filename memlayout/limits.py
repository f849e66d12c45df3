"""Bounds that keep hostile or runaway input quick to refuse. `docs/limits.md` lists them."""

REGION_DEPTH = 256
TYPE_DEPTH = 64  # also bounds a chain of aliases
TYPE_SIZE = 20_000  # types inside one type, once aliases are expanded, beyond one for each character
UNSPELLED = 65_536  # results of `%r:N` and symbols behind aliases, beyond one for each character
ALIAS_FACTOR, ALIAS_GROWTH = 16, 1 << 26  # spelled-out types may be this many times the module, plus this
EXPRESSION_DEPTH = 48
EXPRESSION_LENGTH = 20_000  # characters of one map or subscript
EXPRESSION_DIVISIONS = 256  # in one map or subscript
RANK = 64
VIEW_TERMS = 12  # in an offset, size or step of a view, before it gets a value of its own
SPLIT_LANES = 4096
# Each of these is for one module: the factor times its length, plus the other number.
INITIALIZER_GROWTH_FACTOR, INITIALIZER_GROWTH = 4, 1 << 26  # characters that padding and copies add
INITIALIZER_STEPS_FACTOR, INITIALIZER_STEPS = 64, 1 << 27  # elements that move, times the terms of their maps
LOOKUP_DEPTH = 32  # ops between a constant or a size and its use
PROOF_DEPTH = 24  # ops between a subscript and the values that it is computed from
PROOF_TERMS = 24  # divisions in one such value
PROOF_STEPS = 40_000  # isl operations for one question
PROOF_DIVISIONS = 48  # in one question
PROOF_NESTED = 8  # divisions inside one division
INDEX_MAX = (1 << 63) - 1
SARIF_RESULTS = 25_000  # the most that GitHub takes in one run
COPIES = 1024  # of one function
COPY_FACTOR, COPY_GROWTH = 16, 1 << 24  # all copies may be this many times the module, plus this
SMALL_BUFFER = 1 << 10  # bytes that go on the stack for EmitC
STACK_BUFFER = 1 << 16  # and that go there if no global can hold them

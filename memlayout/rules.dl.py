# Which groups keep their layout, and why. `facts.py` says when each input relation holds.
#
# A comment of the form `name: reason` names the clause below it; `--why` prints both.
# Every obstacle is stated positively, so that "why not?" has a proof.

# --- Ops ---

# described-op: its description in dialects/ says how to rewrite it.
rewritable(Op) <= trait(Op, "described")

# normalizable-op: it is declared to need new types and nothing else.
rewritable(Op) <= trait(Op, "normalizable")

# indexed-op: it is declared to take subscripts like a load or a store.
rewritable(Op) <= trait(Op, "indexed")

# --- Layouts with no identity form. They stay, and hold back nothing else. ---

# symbolic-map: the shape would depend on a value that the type does not carry.
formless(G, "ML201") <= layout_has(G, "symbol")

# run-time-strides: no static index formula finds the elements.
formless(G, "ML202") <= layout_has(G, "run-time stride")

# negative-index: an identity buffer has no element below index 0.
formless(G, "ML203") <= layout_has(G, "negative index")

# too-large: the new shape cannot be written as a type.
formless(G, "ML204") <= layout_has(G, "overflow")

# foreign-layout: only affine and strided layouts have a known meaning.
formless(G, "ML206") <= layout_has(G, "foreign layout")

# any-formless: one type without an identity form is enough.
lacks_form(G) <= formless(G, Code)

# --- Values whose source cannot be rewritten. They stay, and hold back nothing else. ---

# unknown-source: nothing says that the op can give another type.
stranded(G, "ML102") <= made_by(G, Op) & ~rewritable(Op)

# untraced-argument: whatever supplies the argument would still supply the old type.
stranded(G, "ML102") <= enters_from(G, Op)

# view-of-plain: the layout is the view's position in its base, which has nothing to change.
stranded(G, "ML205") <= view_of(G, Op, "plain")

# unfolded-view: the layout is the view's position in its base, which keeps its own.
stranded(G, "ML106") <= view_of(G, Op, "laid-out")

# cast-result: the other side of the cast has another layout.
stranded(G, "ML104") <= cast(G, "result", "other")

# --- Uses that cannot be rewritten. ---

# unknown-user: the op may depend on the rank or on the order of the elements.
obstructed(G, "ML101") <= used_by(G, Op) & ~rewritable(Op)

# untraced-exit: whatever receives the value would still expect the old type.
obstructed(G, "ML112") <= leaves_to(G, Op)

# named-global: the op may read the global's elements by position.
obstructed(G, "ML112") <= named_by(G, Op, "global")

# kept-external: its definition is elsewhere and is not being rewritten.
obstructed(G, "ML103") <= in_declaration(G) & option("keep-externals")

# revealing-cast: code behind the cast reads the old rank or strides at run time.
obstructed(G, "ML104") <= cast(G, "operand", "other")

# elements-apart: one contiguous access cannot reach them in the new shape.
obstructed(G, "ML105") <= spans(G, Op, "apart")

# elements-unproven: they may not be adjacent, and in doubt the layout stays.
obstructed(G, "ML105") <= spans(G, Op, "unproven")

# escaping-view: a view that is passed on needs the layout of its base.
obstructed(G, "ML106") <= viewed(G, Op, "escapes")

# size-crosses-interface: carrying the size would change a signature that other modules see.
obstructed(G, "ML107") <= size_comes_from(G, "outside the module") & ~option("pass-sizes")

# size-lost: the new shape does not hold the size, and nothing can carry it.
obstructed(G, "ML108") <= size_comes_from(G, "nowhere")

# invalid-linalg: new types alone would make the op compute something else.
obstructed(G, "ML109") <= composed(G, Op, "invalid")

# opaque-initializer: its elements cannot be told apart, so they cannot move.
obstructed(G, "ML110") <= initializer(G, "opaque")

# colliding-initializer: two different values would land on one element.
obstructed(G, "ML110") <= initializer(G, "colliding")

# oversized-initializer: written out with its padding, it would pass the limit.
obstructed(G, "ML110") <= initializer(G, "oversized")

# misread-op: what is not understood is not rewritten.
obstructed(G, "ML111") <= misread(G, Op)

# unexplained-subscripts: new types alone would leave the subscripts pointing elsewhere.
obstructed(G, "ML113") <= subscripted_by(G, Op)

# likely-subscripts: generic syntax spells a load or a store this way.
obstructed(G, "ML113") <= given_indices(G, Op) & ~rewritable(Op)

# --- Verdicts ---

# blocks-function: as in mlir-opt, a function is rewritten whole or not at all.
blocks(G) <= obstructed(G, Code) & holds(G, Origin) & ~lacks_form(G) & ~option("selective")

# pinned-by-layout: there is no type to change to.
pinned(G) <= formless(G, Code)

# pinned-by-source: a group is rewritten whole, and its source cannot be.
pinned(G) <= stranded(G, Code)

# pinned-by-use: a group is rewritten whole, and one of its uses cannot be.
pinned(G) <= obstructed(G, Code)

# held-by-call-graph: only a blocked function keeps it, so --selective would free it.
held(G) <= in_blocked_function(G) & ~pinned(G)

# nothing-in-the-way: it has an identity form, and every source and use can be rewritten.
normalizable(G) <= group(G) & ~pinned(G) & ~in_blocked_function(G)

# --- What a rewrite takes on trust, or what the user should know about it ---

# assumed-external: the definition is taken to be normalized in the same way.
noted(G, "ML301") <= normalizable(G) & in_declaration(G)

# aliasing-survives: indices that shared an element still do.
noted(G, "ML302") <= normalizable(G) & layout_has(G, "shared elements")

# assumed-reference: the op is taken not to depend on the function's signature.
noted(G, "ML303") <= normalizable(G) & named_by(G, Op, "function")

# assumed-indices: the op is declared to need only new types, so its indices stay as they are.
noted(G, "ML306") <= normalizable(G) & given_indices(G, Op)

# Which layouts go, what each function's status is, and what is reported. `facts.py` says when each input
# relation holds. G is a group of values that must keep one type, and F a function.
#
# A comment of the form `name: reason` names the clause below it; `--why` prints both.
# The rules fail closed: they name the values of a fact that are safe, and any other keeps the layout.
# A finding is placed where the first premise of its clause was seen.

# --- Ops ---

# described-op: its description in dialects/ says how to rewrite it.
rewritable(Op) <= known_as(Op, "described")
# normalizable-op: it is declared to need new types and nothing else.
rewritable(Op) <= known_as(Op, "normalizable")
# indexed-op: it is declared to take subscripts like a load or a store.
rewritable(Op) <= known_as(Op, "indexed")

# --- Layouts with no identity form. They stay, and hold back nothing else. ---

# symbolic-map: the shape would depend on a value that the type does not carry.
formless(G, "ML201") <= layout_has(G, "symbol")
# run-time-strides: no static index formula finds the elements.
formless(G, "ML202") <= layout_has(G, "run-time stride") & ~option("remove-views")
# base-out-of-sight: it is a view, but not of any buffer that the module shows.
formless(G, "ML208") <= layout_has(G, "run-time stride") & option("remove-views")
# negative-index: an identity buffer has no element below index 0.
formless(G, "ML203") <= layout_has(G, "negative index")
# too-large: the new shape cannot be written as a type.
formless(G, "ML204") <= layout_has(G, "overflow")
# foreign-layout: only affine and strided layouts have a known meaning.
formless(G, "ML206") <= (
    layout_has(G, Feature) & (Feature != "shared elements")
    & (Feature != "symbol") & (Feature != "run-time stride") & (Feature != "negative index") & (Feature != "overflow")
)
# any-formless: one type without an identity form is enough.
lacks_form(G) <= formless(G, Code)

# --- Values whose source cannot be rewritten. They stay, and hold back nothing else. ---

# unknown-source: nothing says that the op can give another type.
stranded(G, "ML102") <= made_by(G, Op) & ~rewritable(Op)
# untraced-argument: whatever supplies the argument would still supply the old type.
stranded(G, "ML102") <= enters_from(G, Op)
# view-of-plain: the layout is the view's position in its base, which has nothing to change.
unfolded(G, "ML205") <= view_of(G, Op, "plain")
# unfolded-view: the layout is the view's position in its base, which keeps its own.
unfolded(G, "ML106") <= view_of(G, Op, Base) & (Base != "plain")
# view-stays: a view that is not folded into its uses needs its layout.
stranded(G, Code) <= unfolded(G, Code)
# kept-public: its callers are not given, and the user asked to keep such signatures.
stranded(G, "ML115") <= public(G) & option("keep-public")
# cast-result: the other side of the cast has another layout.
stranded(G, "ML104") <= cast(G, "result", Relation) & (Relation != "same map") & (Relation != "row-major")

# --- Uses that cannot be rewritten. ---

# unknown-user: the op may depend on the rank or on the order of the elements.
obstructed(G, "ML101") <= used_by(G, Op) & ~rewritable(Op) & ~view(G)
# untraced-exit: whatever receives the value would still expect the old type.
obstructed(G, "ML112") <= leaves_to(G, Op)
# named-global: the op may read the global's elements by position.
obstructed(G, "ML112") <= named_by(G, Op, Symbol) & (Symbol != "function")
# kept-external: its definition is elsewhere and is not being rewritten.
obstructed(G, "ML103") <= in_declaration(G) & option("keep-externals")
# unknown-twin: its declaration or definition in another file will keep the old type.
obstructed(G, "ML116") <= linked_to_unknown(G)
# revealing-cast: code behind the cast reads the old rank or strides at run time.
obstructed(G, "ML104") <= (
    cast(G, End, Relation) & (End != "result") & (Relation != "same map") & (Relation != "row-major")
)
# elements-apart: one contiguous access reaches them only if they are proven adjacent in the new shape.
obstructed(G, "ML105") <= spans(G, Op, Placement) & (Placement != "adjacent")
# escaping-view: a view that is more than accessed needs the layout of its base.
obstructed(G, "ML106") <= viewed(G, Op, Fate) & (Fate != "accessed")
# size-crosses-interface: carrying the size would change a signature that other modules see.
obstructed(G, "ML107") <= size_comes_from(G, "outside the module") & ~option("pass-sizes")
# size-lost: the new shape does not hold the size, and nothing can carry it.
obstructed(G, "ML108") <= size_comes_from(G, Source) & (Source != "outside the module")
# invalid-linalg: new types alone would make the op compute something else.
obstructed(G, "ML109") <= composed(G, Op, Outcome) & (Outcome != "valid")
# unmovable-initializer: its values must move with the layout, which takes a list of elements that fits.
obstructed(G, "ML110") <= initializer(G, Form) & (Form != "elements")
# misread-op: what is not understood is not rewritten.
obstructed(G, "ML111") <= misread(G, Op)
# unexplained-subscripts: new types alone would leave the subscripts pointing elsewhere.
obstructed(G, "ML113") <= subscripted_by(G, Op) & ~view(G)
# likely-subscripts: generic syntax spells a load or a store this way.
obstructed(G, "ML113") <= given_indices(G, Op) & ~rewritable(Op) & ~view(G)
# needs-the-view: only an op whose meaning is known can be given the base in place of the view.
obstructed(G, "ML114") <= view_use(G, Op, Outcome) & (Outcome != "fits")

# --- The form in which a view travels where sources meet: the first that fits them all ---

# real-window: the plain type cannot say where such a source starts, or how far apart its elements are.
needs_base(G) <= source(G, Kind) & (Kind != "identity")
# strided-source: it is no part of a base's own axes.
needs_strides(G) <= source(G, Kind) & (Kind != "identity") & (Kind != "window")
# bases-differ: no one base type and choice of axes serves all sources.
needs_strides(G) <= sources_differ(G)
# plain-form: every source is a plain buffer, or has the strides of one.
form(G, "plain") <= phi(G) & ~needs_base(G) & ~at_edge(G)
# window-form: the base travels, with the offsets, sizes and steps that differ between sources.
form(G, "window") <= needs_base(G) & ~needs_strides(G) & ~at_edge(G)
# flat-form: the base travels as one axis, with the offset, sizes and strides that differ.
form(G, "flat") <= needs_strides(G) & needs_base(G) & ~at_edge(G)
# assumed-contiguous: the user vouches for unseen code, and nothing in sight shows a window.
contiguous(G) <= at_edge(G) & option("assume-contiguous") & ~needs_base(G)
# plain-at-edge: so the other side passes and expects a whole plain buffer.
form(G, "plain") <= contiguous(G)
# flat-at-edge: the user lets the signature gain what its type leaves open.
form(G, "flat") <= at_edge(G) & option("pass-sizes") & ~contiguous(G)
# any-form: one form is enough.
has_form(G) <= form(G, Form)
# unseen-side: code that is not given passes or expects run-time strides.
stranded(G, "ML207") <= phi(G) & ~has_form(G)

# --- Functions that are left whole ---

# blocks-function: as in mlir-opt, a function is rewritten whole or not at all.
blocks(G, Code) <= obstructed(G, Code) & holds(G, Origin) & ~lacks_form(G) & ~view(G) & ~option("selective")
# blocked-by-own-op: the op that blocks is in this function.
left_whole(F) <= has_blocking_op(F, Code)
# blocked-by-calls: as in mlir-opt, blocking spreads to callers and callees.
left_whole(F) <= reached_by_calls(F)

# --- Each group's verdict ---

# pinned-by-layout: there is no type to change to.
pinned(G) <= formless(G, Code)
# pinned-by-source: a group is rewritten whole, and its source cannot be.
pinned(G) <= stranded(G, Code)
# pinned-by-use: a group is rewritten whole, and one of its uses cannot be.
pinned(G) <= obstructed(G, Code)
# pinned-by-view: a view that stays needs its source as it is, and a source that stays has no plain base.
pinned(G) <= tied_to(G, End)
# held-by-call-graph: only a blocked function keeps it, so --selective would free it.
held(G) <= in_blocked_function(G) & ~pinned(G) & ~view(G)
# nothing-in-the-way: it has a type to change to, and every source and use can be rewritten.
normalizable(G) <= group(G) & ~pinned(G) & ~held(G)

# --- Each function's status ---

# keeps-a-layout: a group that is not normalizable stays as it is.
keeps_layout(F) <= contains(F, Group) & (Group != "normalizable")
# all-layouts-go: it has layouts, and keeps none.
status(F, "normalizable") <= contains(F, "normalizable") & ~keeps_layout(F)
# some-layouts-go: it loses one layout and keeps another.
status(F, "partial") <= contains(F, "normalizable") & keeps_layout(F)
# no-layout-goes: it has layouts, and keeps them all.
status(F, "blocked") <= keeps_layout(F) & ~contains(F, "normalizable")
# no-layouts: it has nothing to normalize.
status(F, "plain") <= function(F) & ~keeps_layout(F) & ~contains(F, "normalizable")

# --- The warnings: only the causes that are worth fixing ---

# report-use: no use matters to a layout that has no identity form.
warned(G, Code) <= obstructed(G, Code) & ~lacks_form(G)
# report-source: nor does its source.
warned(G, Code) <= stranded(G, Code) & ~lacks_form(G)
# report-view: a view explains its own layout, whatever that is.
warned(G, Code) <= unfolded(G, Code) & lacks_form(G)
# any-view: one value that is a view is enough.
has_view(G) <= unfolded(G, Code)
# report-layout: nothing else explains it.
warned(G, Code) <= formless(G, Code) & ~has_view(G)
# inherent-layout: it stays whatever else is fixed, so it takes no credit from another fix.
inherent(G, Code) <= formless(G, Code)
# inherent-view: so does a view of a buffer that is already plain.
inherent(G, "ML205") <= unfolded(G, "ML205")

# --- The notes: what a rewrite takes on trust, or what the user should know about it ---

# assumed-external: the definition is taken to be normalized in the same way.
noted(G, "ML301") <= in_declaration(G) & normalizable(G)
# aliasing-survives: indices that shared an element still do.
noted(G, "ML302") <= layout_has(G, "shared elements") & normalizable(G)
# assumed-reference: the op is taken not to depend on the function's signature.
noted(G, "ML303") <= named_by(G, Op, "function") & normalizable(G)
# assumed-indices: the op is declared to need only new types, so its indices stay as they are.
noted(G, "ML306") <= given_indices(G, Op) & normalizable(G)
# contiguous-on-trust: nothing checks that the other side really passes a whole buffer.
noted(G, "ML307") <= contiguous(G) & normalizable(G)

# Which layouts go, what each function's status is, and what is reported. `facts.py` says when each input
# relation holds. G is a group of values that must keep one type, and F a function.
#
# A comment of the form `name: reason` names the clause below it; `--why` prints both.
# The rules fail closed: they name the values of a fact that are safe, and any other keeps the layout.
# A finding is placed where the first premise of its clause was seen.
#
# No relation is recursive. `analysis/verdicts.py` asks in rounds, and feeds each answer back as facts:
#
#   Round        Python reads            and follows            to give the next round
#   1. Forms     form(G, Form)           views through phis     source_is, sources_differ, needed_by
#   2. Groups    blocks(G, Code)         the op to its function has_blocking_op
#   3. Blocking  blocked(F)              calls, both ways       reached_by_calls, in_blocked_function
#   4. Ties      normalizable(G)         views to their bases   tied_to
#   5. Status    normalizable(G)         groups to functions    contains
#   6. Output    normalizable(G)         the rewritten text     leaves, refuses
#
# A plain view that stays is the base of the views that are made of it, so rounds 1 to 4 then run again.
#
# What the derived relations mean:
#
#   rewritable(Op)             memlayout or the user says how the op is rewritten
#   no_identity_form(G, Code)  the type has no equal without a layout; lacks_form(G) for any code
#   source_stays(G, Code)      where a value comes from cannot give another type
#   use_stays(G, Code)         an op that takes a value cannot be rewritten
#   keeps_view(G)              without --remove-views, a view of it is needed as a value
#   needs_base(G)              a source of the view is no whole plain buffer
#   needs_strides(G)           its sources are not parts of one base's axes
#   contiguous(G)              its run-time strides are taken to be a plain buffer's
#   form(G, Form)              how the view travels through its phi; has_form(G) for any form
#   blocks(G, Code)            a use of the group blocks the function that the use is in
#   blocked(F)                 the function keeps all its layouts
#   pinned(G)                  the group stays for a cause of its own
#   kept_by_blocking(G)        it stays only because one of its functions is blocked
#   normalizable(G)            its layout goes
#   optional(G)                a plain view that may stay without a finding
#   refuses_request(G)         it cannot take its requested layout, so nothing is written
#   obstacle(G, Thing)         the rewritten text has something that the next stage refuses
#   keeps_layout(F), status(F, Status)
#   warned(G, Code), noted(G, Code)   the findings
#   unfixable(G, Code)         it stays whatever else is fixed, so it does not count against other fixes

# --- Ops ---

# described-op: its description in dialects/ says how to rewrite it.
rewritable(Op) <= known_as(Op, "described")
# normalizable-op: it is declared to need new types and nothing else.
rewritable(Op) <= known_as(Op, "normalizable")
# indexed-op: it is declared to take subscripts like a load or a store.
rewritable(Op) <= known_as(Op, "indexed")

# --- Layouts with no identity form. They stay, and hold back nothing else. ---

# symbolic-map: the shape would depend on a value that the type does not carry.
no_identity_form(G, "ML201") <= layout_has(G, "symbol")
# run-time-strides: no static index formula finds the elements.
no_identity_form(G, "ML202") <= layout_has(G, "run-time stride") & ~option("remove-views")
# base-out-of-sight: it is a view, but not of any buffer that the module shows.
no_identity_form(G, "ML208") <= layout_has(G, "run-time stride") & option("remove-views")
# negative-index: an identity buffer has no element below index 0.
no_identity_form(G, "ML203") <= layout_has(G, "negative index")
# too-large: the new shape cannot be written as a type.
no_identity_form(G, "ML204") <= layout_has(G, "overflow")
# foreign-layout: only affine and strided layouts have a known meaning.
no_identity_form(G, "ML206") <= (
    layout_has(G, Feature) & (Feature != "shared elements")
    & (Feature != "symbol") & (Feature != "run-time stride") & (Feature != "negative index") & (Feature != "overflow")
)
# any-missing-form: one type without an identity form is enough.
lacks_form(G) <= no_identity_form(G, Code)

# --- Values whose source cannot be rewritten. They stay, and hold back nothing else. ---

# unknown-source: nothing says that the op can give another type.
source_stays(G, "ML102") <= made_by(G, Op) & ~rewritable(Op)
# untraced-argument: whatever supplies the argument would still supply the old type.
source_stays(G, "ML102") <= enters_from(G, Op)
# view-of-plain: the layout is the view's position in its base, which has nothing to change.
source_stays(G, "ML205") <= view_of_plain(G, Op) & ~option("remove-views")
# kept-public: its callers are not given, and the user asked to keep such signatures.
source_stays(G, "ML115") <= public(G) & option("keep-public")
# c-interface: C may be written against the old descriptor, unless the user lets such signatures change.
source_stays(G, "ML117") <= exported_to_c(G) & ~option("pass-sizes") & ~option("assume-contiguous") & ~assigned(G, "request")
# named-function: the op may call the function, or insert a call to it, with the old types.
source_stays(G, "ML118") <= named_by(G, Op, "function") & ~rewritable(Op)
# request-at-edge: code that is not given would still pass or expect the old order of the elements.
source_stays(G, "ML522") <= request_at_edge(G)

# joined-views: without the option, views do not travel through calls, loops and branches.
source_stays(G, "ML202") <= phi(G) & ~option("remove-views")

# cast-result: the other side of the cast has another layout.
source_stays(G, "ML104") <= cast(G, "result", Relation) & (Relation != "same map") & (Relation != "row-major")

# --- Uses that cannot be rewritten. ---

# unknown-user: the op may depend on the rank or on the order of the elements.
use_stays(G, "ML101") <= used_by(G, Op) & ~rewritable(Op) & ~view(G)
# untraced-exit: whatever receives the value would still expect the old type.
use_stays(G, "ML112") <= leaves_to(G, Op)
# named-global: the op may read the global's elements by position.
use_stays(G, "ML112") <= named_by(G, Op, Symbol) & (Symbol != "function")
# kept-external: its definition is elsewhere and is not being rewritten.
use_stays(G, "ML103") <= in_declaration(G) & option("keep-externals")
# unlinked-twin: the linker joins the two symbols by name, and they would not change alike.
use_stays(G, "ML116") <= unlinked_twin(G)
# revealing-cast: code behind the cast reads the old rank or strides at run time.
use_stays(G, "ML104") <= cast(G, End, Relation) & (End != "result") & (Relation != "same map")
# elements-apart: one contiguous access reaches them only if they are proven adjacent in the new shape.
use_stays(G, "ML105") <= spans(G, Op, Placement) & (Placement != "adjacent")
# shared-gaps: what lies between the elements may be another buffer's.
use_stays(G, "ML119") <= reaches_gaps(G, Op) & exposed(G)
# escaping-view: without the option, a view goes only if all its uses are written on its base.
keeps_view(G) <= view_escapes(G, Op) & ~option("remove-views")
# kept-view: a view that stays needs its own layout, and that of its base.
use_stays(G, "ML106") <= keeps_view(G)
# size-crosses-interface: carrying the size would change a signature that other modules see.
use_stays(G, "ML107") <= size_comes_from(G, "outside the module") & ~option("pass-sizes")
# size-lost: the new shape does not hold the size, and nothing can carry it.
use_stays(G, "ML108") <= size_comes_from(G, Source) & (Source != "outside the module")
# invalid-linalg: new types alone would make the op compute something else.
use_stays(G, "ML109") <= composed(G, Op, Outcome) & (Outcome != "valid")
# unmovable-initializer: its values must move with the layout, which takes a list of elements that fits.
use_stays(G, "ML110") <= initializer(G, Form) & (Form != "elements")
# misread-op: what is not understood is not rewritten.
use_stays(G, "ML111") <= misread(G, Op)
# unsupported-use: the op's description has no rewrite for this case.
use_stays(G, "ML111") <= unsupported(G, Op)
# hidden-name: the rewrite would repeat an operand where its name means another value.
use_stays(G, "ML111") <= hidden_name(G, Op)
# lost-symbol: the op's replacement would leave an affine op with an invalid symbol.
use_stays(G, "ML111") <= gives_symbol(G, Op)
# clashing-attribute: the attribute would change the meaning of the op's replacement.
use_stays(G, "ML111") <= attribute_clash(G, Op)
# unexplained-subscripts: new types alone would leave the subscripts pointing elsewhere.
use_stays(G, "ML113") <= subscripted_by(G, Op) & ~view(G)
# likely-subscripts: generic syntax spells a load or a store this way.
use_stays(G, "ML113") <= given_indices(G, Op) & ~rewritable(Op) & ~view(G)
# plain-operand: the op is declared to follow a layout in its types, and may rely on a plain buffer's shape.
use_stays(G, "ML523") <= used_by(G, Op) & known_as(Op, "normalizable") & plain(G) & ~view(G)

# plain-result: so may it for a buffer that it gives.
use_stays(G, "ML523") <= made_by(G, Op) & known_as(Op, "normalizable") & plain(G)

# layouts-meet: one value cannot have its elements in two orders.
use_stays(G, "ML521") <= layouts_meet(G)

# alias-for-alias: the casts that are there would only give way to new ones.
use_stays(G, "ML524") <= bases_differ(G) & plain(G) & ~assigned(G, "flatten")

# needs-the-view: only an op whose meaning is known can be given the base in place of the view.
use_stays(G, "ML114") <= needed_by(G, Op) & ~keeps_view(G)

# --- The form in which a view travels where sources meet: the first that fits them all ---

# real-window: the plain type cannot say where such a source starts, or how far apart its elements are.
needs_base(G) <= source_is(G, Kind) & (Kind != "identity")
# strided-source: it is no part of a base's own axes.
needs_strides(G) <= source_is(G, Kind) & (Kind != "identity") & (Kind != "window")
# bases-differ: no one base type and choice of axes serves all sources.
needs_strides(G) <= sources_differ(G)
# plain-form: every source is a plain buffer, or has the strides of one.
form(G, "plain") <= phi(G) & ~needs_base(G) & ~at_edge(G)
# window-form: the base travels, with the offsets, sizes and steps that differ between sources.
form(G, "window") <= needs_base(G) & ~needs_strides(G) & ~at_edge(G)
# flat-form: the base travels as one axis, with the offset, sizes and strides that differ.
form(G, "flat") <= needs_strides(G) & needs_base(G) & ~at_edge(G)
# assumed-contiguous: the user vouches for unseen code, and nothing in sight shows a window.
contiguous(G) <= at_edge(G) & option("assume-contiguous") & ~needs_base(G) & ~plain(G)
# plain-at-edge: so the other side passes and expects a whole plain buffer.
form(G, "plain") <= contiguous(G)
# flat-at-edge: the user lets the signature gain what its type leaves open.
form(G, "flat") <= at_edge(G) & option("pass-sizes") & ~contiguous(G)
# any-form: one form is enough.
has_form(G) <= form(G, Form)
# unseen-side: code that is not given passes or expects run-time strides.
source_stays(G, "ML207") <= phi(G) & ~has_form(G) & ~needs_base(G)
# window-at-edge: the type or a source shows a real window, which no assumption makes a plain buffer.
source_stays(G, "ML207") <= phi(G) & ~has_form(G) & needs_base(G)

# --- Blocked functions ---

# blocks-function: as in mlir-opt, a function is rewritten whole or not at all.
blocks(G, Code) <= use_stays(G, Code) & holds(G, Origin) & ~lacks_form(G) & ~view(G) & ~plain(G) & ~option("selective")
# blocked-by-own-op: the op that blocks is in this function.
blocked(F) <= has_blocking_op(F, Code)
# blocked-by-calls: as in mlir-opt, blocking spreads to callers and callees.
blocked(F) <= reached_by_calls(F)

# --- Each group's verdict ---

# pinned-by-layout: there is no type to change to.
pinned(G) <= no_identity_form(G, Code)
# pinned-by-source: a group is rewritten whole, and its source cannot be.
pinned(G) <= source_stays(G, Code)
# pinned-by-use: a group is rewritten whole, and one of its uses cannot be.
pinned(G) <= use_stays(G, Code)
# pinned-by-view: a view that stays needs its source as it is, and a source that stays has no plain base.
pinned(G) <= tied_to(G, End)
# kept-by-call-graph: only a blocked function keeps it, so --selective would free it.
kept_by_blocking(G) <= in_blocked_function(G) & ~pinned(G) & ~view(G) & ~plain(G)
# nothing-in-the-way: it has a type to change to, and every source and use can be rewritten.
normalizable(G) <= group(G) & ~pinned(G) & ~kept_by_blocking(G)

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
status(F, "plain") <= is_function(F) & ~keeps_layout(F) & ~contains(F, "normalizable")

# --- The warnings: only the causes that are worth fixing ---

# only-on-the-way: a plain view was followed for the sake of other buffers, and may stay.
optional(G) <= plain(G) & ~option("remove-aliases")

# unmet-request: a request moves bytes, so it is met whole or refused.
refuses_request(G) <= assigned(G, "request") & pinned(G)

# report-use: no use matters to a layout that has no identity form.
warned(G, Code) <= use_stays(G, Code) & ~lacks_form(G)
# report-source: nor does its source.
warned(G, Code) <= source_stays(G, Code) & ~lacks_form(G)
# report-view: a view explains the layout of what it is passed to, whatever that is.
warned(G, "ML205") <= source_stays(G, "ML205")
# report-layout: nothing else explains it.
warned(G, Code) <= no_identity_form(G, Code) & ~source_stays(G, "ML205")
# unfixable-layout: no declaration or flag gives the type an identity form.
unfixable(G, Code) <= no_identity_form(G, Code)
# unfixable-view: nor does the view of a plain buffer go with any fix to another group.
unfixable(G, "ML205") <= source_stays(G, "ML205")

# --- What the rewritten text still has, and must not. Here G is one place of that text. ---

# in-the-way: the next stage refuses it.
obstacle(G, Thing) <= leaves(G, Thing) & refuses(G, Thing)

# layout-in-signature: a pointer does not say where the elements are.
warned(G, "ML501") <= obstacle(G, "layout in a signature")

# size-in-signature: nor how many there are.
warned(G, "ML502") <= obstacle(G, "run-time size in a signature")

# layout-in-llvm: LLVM lowers only strided layouts.
warned(G, "ML501") <= obstacle(G, "layout without strides")

# layout-in-c: a C array has no layout.
warned(G, "ML501") <= obstacle(G, "layout")

# size-in-c: a C array has static sizes.
warned(G, "ML502") <= obstacle(G, "run-time size")

# alias-left: the buffer has a second name.
warned(G, "ML503") <= obstacle(G, "alias")

# rank-zero-left: it needs one axis.
warned(G, "ML504") <= obstacle(G, "rank 0")

# axes-left: it may have only one axis.
warned(G, "ML504") <= obstacle(G, "several axes")

# heap-left: EmitC has no array on the heap.
warned(G, "ML505") <= obstacle(G, "heap")

# travelling-left: C cannot assign or return an array.
warned(G, "ML506") <= obstacle(G, "travelling buffer")

# pointer-lost: a bare pointer is returned as the allocated one, where the elements may not start.
warned(G, "ML506") <= obstacle(G, "lost pointer")

# element-left: EmitC has no such type.
warned(G, "ML507") <= obstacle(G, "element type")

# op-left: no pattern converts it.
warned(G, "ML507") <= obstacle(G, "other op")

# --- The notes: what a rewrite takes on trust, or what the user should know about it ---

# assumed-external: the definition is taken to be normalized in the same way.
noted(G, "ML301") <= in_declaration(G) & normalizable(G)
# aliasing-survives: indices that shared an element still do.
noted(G, "ML302") <= layout_has(G, "shared elements") & normalizable(G)
# assumed-reference: the op is declared not to depend on the function's signature.
noted(G, "ML303") <= named_by(G, Op, "function") & normalizable(G)
# assumed-indices: the op is declared to need only new types, so its indices stay as they are.
noted(G, "ML306") <= given_indices(G, Op) & normalizable(G)
# inside-on-trust: it is how MLIR spells a subview, which stays inside its source.
noted(G, "ML325") <= taken_as_inside(G, Op) & normalizable(G)

# follows-request: the buffer's elements are stored in the requested order.
noted(G, "ML320") <= assigned(G, "request")

# copied-operand: the op works on a copy, which costs time and memory.
noted(G, "ML310") <= copied_for(G, Op) & normalizable(G)
# contiguous-on-trust: nothing checks that the other side really passes a whole buffer.
noted(G, "ML307") <= contiguous(G) & normalizable(G)

"""What is known of an op by its name alone. Code outside `dialects/` asks for a trait, never for a name.

A trait lists its ops: `scf.*` and `*.func` are patterns, and `-name` is an exception to them. It has MLIR's
name where MLIR has the trait. The scanner reads this table, so it imports nothing.
"""

from __future__ import annotations

from functools import lru_cache


class Trait:
    def __init__(self, ops: str) -> None:
        words = ops.split()
        self.names = frozenset(word for word in words if "*" not in word)
        self._prefixes = tuple(word[:-1] for word in words if word[-1] == "*")
        self._suffixes = tuple(word[1:] for word in words if word[0] == "*")
        _TABLE.append(self)

    def holds_for(self, name: str) -> bool:
        is_listed = name in self.names or name.startswith(self._prefixes) or name.endswith(self._suffixes)
        return is_listed and f"-{name}" not in self.names


_TABLE: list[Trait] = []


@lru_cache(maxsize=4096)
def of(name: str) -> frozenset[Trait]:
    return frozenset(trait for trait in _TABLE if trait.holds_for(name))


# Users declare only the ops of other dialects.
OF_LLVM = Trait(
    """^ acc.* affine.* amdgpu.* amx.* arith.* arm_neon.* arm_sme.* arm_sve.* async.* bufferization.*
    builtin.* cf.* complex.* emitc.* func.* gpu.* index.* linalg.* llvm.* math.* memref.* ml_program.* mpi.*
    nvgpu.* nvvm.* omp.* ptr.* rocdl.* scf.* shard.* sparse_tensor.* spirv.* tensor.* transform.* ub.*
    vector.* x86vector.* xegpu.* dlti.* irdl.* mesh.* pdl.* pdl_interp.* quant.* shape.* smt.* tosa.*
    wasmssa.* x86.* xevm.*"""
)

# Symbols and scopes
FUNCTION = Trait("func *.func")
ISOLATED_FROM_ABOVE = Trait("func builtin.func func.func gpu.func")  # the functions that are known to be
AFFINE_SCOPE = Trait("func builtin.func func.func gpu.func")
CALL = Trait("*call *constant gpu.launch_func")  # or takes a function's address
GLOBAL = Trait("memref.global")
SYMBOL_TABLE = Trait("module *.module")
MODULE = Trait("module builtin.module")
DEFINES_NO_OTHER_SYMBOL = Trait("func.* memref.* std.* call constant")  # than functions and globals
TRANSFORM_SCRIPT = Trait("transform.*")

# Regions
LABEL = Trait("^")  # the pseudo-op that stands for a block's label
TERMINATOR = Trait("yield return terminator *.yield *.return *.terminator *_yield *_return")
SSACFG_REGIONS = Trait("scf.* affine.*")  # and not graph regions, where a use may precede its definition
CLOSED_REGION = Trait("vector.mask scf.forall.in_parallel omp.atomic.capture acc.atomic.capture")  # no new op
MASKING = Trait("vector.mask")

# Effects
ALLOCATES = Trait("memref.alloc memref.alloca memref.get_global gpu.alloc")  # its result is all of its memory
SELECT = Trait("arith.select builtin.unrealized_conversion_cast")  # gives one of its operands
SUBVIEW = Trait("memref.subview")
FREES_SEVERAL = Trait("bufferization.dealloc")
COMPARES = Trait("arith.cmpi index.cmp")
FREES = Trait("memref.dealloc gpu.dealloc")
REGISTERS_MEMORY = Trait("gpu.host_register gpu.host_unregister")  # takes an unranked buffer for its extent
VIEW_LIKE = Trait(
    """memref.subview memref.transpose memref.expand_shape memref.collapse_shape memref.reinterpret_cast
    memref.cast memref.memory_space_cast memref.assume_alignment memref.view memref.reshape
    memref.extract_strided_metadata"""
)  # its first result is its operand's memory
WRITES_NOTHING = Trait(
    """^ arith.* math.* complex.* index.* scf.* ub.* builtin.* linalg.yield linalg.index tensor.extract
    tensor.dim affine.load affine.vector_load affine.apply affine.min affine.max affine.if affine.for
    affine.yield memref.load memref.get_global memref.subview memref.cast memref.dim memref.rank vector.*
    -vector.store -vector.maskedstore -vector.compressstore -vector.transfer_write -vector.scatter
    -vector.print addf subf mulf divf addi subi muli cmpf cmpi select constant load"""
)

# What back ends take
IN_ORDER = Trait(
    """scf.for scf.if scf.while scf.execute_region scf.index_switch affine.for affine.if memref.alloca_scope
    func.func"""
)  # its regions never run twice at once
ON_THE_HEAP = Trait("memref.alloc")
NEEDS_THE_ADDRESS = Trait("memref.assume_alignment memref.extract_aligned_pointer_as_index")
EMITC_TAKES = Trait(
    """^ memref.alloca memref.global memref.get_global memref.load memref.store affine.load affine.store
    func.func func.call call"""
)

# MLIR's rules on affine dimensions and symbols
AFFINE = Trait("affine.*")
AFFINE_LOOP = Trait("affine.for affine.parallel")
AFFINE_ACCESS = Trait("affine.load affine.store affine.vector_* affine.prefetch affine.dma_*")
AFFINE_APPLY = Trait("affine.apply")
AFFINE_STORE = Trait("affine.store affine.vector_store")  # whose first operand is no subscript
TAKES_ANY_INDEX = Trait(
    "affine.apply affine.min affine.max affine.linearize_index affine.delinearize_index affine.yield"
)
PASSES_SIZES = Trait("memref.alloc memref.view memref.subview memref.cast")  # a symbol stays one as a size
SHAPE_CAST = Trait("memref.cast")
DIM = Trait("*.dim")
LINALG_INDEX = Trait("linalg.index")
LINALG_YIELD = Trait("linalg.yield")

# What a role under `[ops]` says of an op before it is read
OF_ROLE = {"function": {FUNCTION}, "call": {CALL}, "return": {TERMINATOR}}

# Custom syntax, as far as the scanner needs it
UPSTREAM = Trait(
    """module builtin.* func.* memref.* arith.* index.* math.* cf.* scf.* affine.* vector.* linalg.* tensor.*
    gpu.* omp.* acc.* llvm.*"""
)  # their regions take no ops without a prefix, but for those of `func` and `builtin`
BEFORE_LLVM_15 = Trait("func builtin.func")  # the ops in such a function need no prefix
FUNC_FUNC = Trait("func.func")
KNOWN_BRACES = Trait(
    """func.* memref.* arith.* index.* cf.* scf.* affine.* vector.* linalg.* builtin.* std.* call* return
    constant"""
)  # `{}` is a region if the op takes a body, whatever the spacing
TAKES_A_BODY = Trait(
    """scf.* -scf.yield -scf.condition -scf.reduce.return affine.for affine.if affine.parallel
    memref.alloca_scope vector.mask vector.warp_execute_on_lane_0 linalg.generic"""
)
NAMES_ITS_BODY = Trait("linalg.map linalg.reduce")  # `{ arith.addf }` right after the op's name
HAS_CASES = Trait("scf.index_switch")
SWITCH = Trait("cf.switch switch")
QUOTES_ITS_CALLEE = Trait("*call_opaque *call_intrinsic emitc.call")
SPELLS_A_SIGNATURE = Trait("*call *call_indirect scf.while")
WHILE = Trait("scf.while")
SPELLS_ITS_MEMREFS = Trait("arith.* math.* index.* affine.* scf.* vector.* memref.* complex.* llvm.*")
NO_OPTIONAL_OPERAND = Trait("affine.* arith.* index.*")  # so it swallows no `%name` that follows it

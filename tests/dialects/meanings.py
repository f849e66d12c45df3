"""Ways to run a module's `@main` that mlir-runner cannot take as it is, by a case's `// LOWERING:` line."""

import re

import llvm_tools

_ASYNC = [
    "--async-func-to-async-runtime",
    "--async-to-async-runtime",
    "--async-runtime-ref-counting",
    "--convert-async-to-llvm",
]
_IDS = [f"%{kind}_{axis}" for kind in ("block", "thread") for axis in "xyz"]
_PAIR = re.compile(r"(%[\w#]+) ?: ((?:[^,<>]|->|<(?:[^<>]|->|<(?:->|[^<>])*>)*>)+)")


def _kernel(found):
    scratch = _PAIR.findall(f"{found['workgroup'] or ''}, {found['private'] or ''}")
    parameters = ", ".join([found["parameters"], *(f"{name}: index" for name in _IDS)])
    allocations = "".join(f"\n{name} = memref.alloca() : {type_}" for name, type_ in scratch)
    return f"func.func {found['name']}({parameters}) {{{allocations}"


def _launch(found):
    names, types = zip(*_PAIR.findall(found[4]), *((name, "index") for name in _IDS), strict=True)
    call = f"func.call {found[1]}({', '.join(names)}) : ({', '.join(types)}) -> ()"
    return f"scf.forall ({', '.join(_IDS)}) in ({found[2]}, {found[3]}) {{ {call} }}"


def _bulk(found):
    (_, target), (_, source) = _PAIR.findall(re.sub(r"(?:^|(?<=>), )(?=memref|[if]\d)", ", %x : ", found[4]))
    name = "copy" if found[1] == "cpy" else "fill"
    return f"linalg.{name} ins({found[3]} : {source}) outs({found[2]} : {target})"


_ON_THE_HOST = [
    (r"(?ms)^( *)gpu\.module[^\n]*\n(.*?)^\1\}", r"\2"),
    (
        r", (?:#gpu\.address_space<\w+>|[35])>|attributes \{gpu.container_module\}",
        lambda found: ">" * (found[0][0] == ","),
    ),
    (r".*gpu\.(?:wait|barrier).*| async(?: \[.*?\])?|, %asyncToken\w*(?= =)", ""),
    (
        r"gpu\.func (?P<name>@\w+)\((?P<parameters>.*?)\)(?: workgroup\((?P<workgroup>.*?)\))?"
        r"(?: private\((?P<private>.*?)\))? kernel.*",
        _kernel,
    ),
    (r"gpu\.launch_func +@\w+::(@\w+) blocks in \((.*?)\) threads in \((.*?)\) +args\((.*)\)", _launch),
    (r"(?:%\w+ = )?gpu\.mem(cpy|set) +(%\w+), (%\w+) : (.*)", _bulk),
    (r"gpu\.(block|thread)_id +(\w).*", r"affine.apply affine_map<(i) -> (i)>(%\1_\2)"),
    (r"gpu\.(?:grid|block)_dim .*", "ub.poison : index"),
    (r"(?:%\w+ = )?gpu\.dealloc", "memref.dealloc"),
    (r"gpu\.alloc", "memref.alloc"),
    (r"gpu\.return", "func.return"),
]


def gpu_on_cpu(text):
    """Threads run one after another, which is right for kernels whose threads share nothing."""
    text = llvm_tools.opt(text, "--gpu-kernel-outlining")
    for pattern, replacement in _ON_THE_HOST:
        text = re.sub(pattern, replacement, text)
    return llvm_tools.run(llvm_tools.opt(text, "--scf-forall-to-for"))


def with_async_runtime(text):
    passes = [name for name in llvm_tools.TO_LLVM if "verification" not in name]
    libraries = [
        min(llvm_tools.HOME.glob(f"lib/libmlir_{name}.so*")) for name in ("async_runtime", "c_runner_utils")
    ]
    flags = ["-O0", "--entry-point-result=i32", *(f"--shared-libs={library}" for library in libraries)]
    return int(llvm_tools._call("mlir-runner", flags, llvm_tools.opt(text, *_ASYNC, *passes)))


def acme(text):
    """Give the made-up ops their meanings."""
    text = re.sub(r'"acme\.(func|call|return)"', r'"func.\1"', llvm_tools.opt(text))
    text = re.sub(r'"acme\.alloc"(\(.*?\)) : \(.*?\) ->', r"memref.alloc\1 :", text)
    square = r'"acme\.square"\((%\w+), (%\w+)\) : \((memref<.*?>), (memref<.*>)\) -> \(\)'
    return llvm_tools.run(re.sub(square, r"linalg.mul ins(\1, \1 : \3, \3) outs(\2 : \4)", text))


def _after(*passes):
    return lambda text: llvm_tools.run(llvm_tools.opt(text, *passes))


RUNNERS = {
    None: llvm_tools.run,
    "gpu-on-cpu": gpu_on_cpu,
    "async": with_async_runtime,
    "acme": acme,
    "forall": _after("--scf-forall-to-for"),
    "bufferize": _after("--one-shot-bufferize=bufferize-function-boundaries"),
}

"""A stand-in for the CUDA driver, and nothing above it.

numba-cuda types, lowers and launches the real kernels. NVVM, ptxas and nvlink build each with its
game for sm_90. A launch then runs the kernel's LLVM on the CPU, a thread at a time, with the
arguments that would have gone to the driver.
"""

import ctypes
import functools
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import llvmlite.binding as llvm
import pytest
import torch

from kibitz.compiler import machine, ptx
from kibitz.envs import gpu_vector

_REGISTERS = ("tid", "ctaid", "ntid")


needs_toolkit = pytest.mark.skipif(
    not (shutil.which("ptxas") and shutil.which("nvlink")), reason="needs CUDA's ptxas and nvlink"
)


def linked(sources, arch="sm_90"):
    """A cubin from PTX. Unoptimised, which is several times quicker."""
    with tempfile.TemporaryDirectory() as folder:
        parts = [f"{n}.cubin" for n in range(len(sources))]
        for part, source in zip(parts, sources, strict=True):
            Path(folder, "source.ptx").write_bytes(source)
            _run(folder, "ptxas", f"-arch={arch}", "-O0", "-c", "source.ptx", "-o", part)
        _run(folder, "nvlink", f"-arch={arch}", *parts, "-o", "linked.cubin")
        return Path(folder, "linked.cubin").read_bytes()


def _run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


class _Kernel:
    def __init__(self, library, game):
        module = llvm.parse_assembly(_registers())
        for text in [*library.llvm_strs, *game]:
            module.link_in(llvm.parse_assembly(_for_the_cpu(text)))
        self._code = machine.Loaded(machine.object_code(str(module), 0))
        self._name = library._entry_name

    def launch(self, blocks, block, words):
        place = ctypes.CFUNCTYPE(None, *[ctypes.c_int32] * 3)(self._code.address("place"))
        run = ctypes.CFUNCTYPE(None, *map(type, words))(self._code.address(self._name))
        for thread in reversed(range(blocks * block)):  # a GPU promises no order
            place(thread % block, thread // block, block)
            run(*words)


def _for_the_cpu(text):
    text = re.sub(r"^target .*$", "", text, flags=re.M)
    text = re.sub(r"llvm\.nvvm\.read\.ptx\.sreg\.(\w+)\.x", r"read_\1", text)
    return re.sub(r'@"?__nv_(\w+)"?', r"@\1", text)  # libm's names


def _registers():
    readers = [
        f"@{n} = global i32 0\ndefine i32 @read_{n}() {{\n%n = load i32, ptr @{n}\nret i32 %n\n}}"
        for n in _REGISTERS
    ]
    stores = [f"store i32 %{n}, ptr @{n}" for n in _REGISTERS]
    title = f"define void @place({', '.join(f'i32 %{n}' for n in _REGISTERS)}) {{"
    return "\n".join([*readers, title, *stores, "ret void\n}"])


def install():
    """For the rest of this process. Gives how many kernels are built, and the stack's size."""
    from cuda.bindings import driver as cuda_driver
    from numba.cuda import codegen, cuda_paths, dispatcher
    from numba.cuda.cudadrv import driver, nvrtc

    from kibitz.gpu import compiled

    seen, assemblies, to_ptx = SimpleNamespace(kernels=0, stack=1024), {}, ptx.ptx

    def draft_ptx(program, entries):
        code = to_ptx(program, entries, effort=0)
        assemblies[code.encode()] = ptx.assembly(program, entries)
        return code

    def complete(linker):
        seen.kernels += 1
        linker.linker, linker._complete, linker._info_log = linker, True, ""
        sources = [each.code for each in linker._object_codes]
        return SimpleNamespace(code=linked(sources, linker.arch))

    @functools.cache
    def function_of(library):
        game = [assemblies[each.data] for each in library._linking_files]
        return SimpleNamespace(kernel=_Kernel(library, game))

    def build_once(work, *rest, build=compiled.build):
        if (key := (work, *rest[:-1], *rest[-1].items())) not in built:
            built[key] = build(work, *rest)
        return built[key]

    def set_limit(limit, size):
        seen.stack = size
        return (cuda_driver.CUresult.CUDA_SUCCESS,)

    gpu, built = SimpleNamespace(compute_capability=(9, 0)), {}
    ptx.ptx, compiled.build = draft_ptx, build_once
    gpu_vector.find_gpu = lambda instead: torch.device("cpu")
    torch.cuda.current_stream = lambda: SimpleNamespace(cuda_stream=0)
    cuda_driver.cuCtxGetLimit = lambda limit: (cuda_driver.CUresult.CUDA_SUCCESS, seen.stack)
    cuda_driver.cuCtxSetLimit = set_limit
    # NVRTC is large, and is only asked which GPUs there are.
    nvrtc.get_supported_ccs, cuda_paths._get_nvrtc_path = lambda: [(9, 0)], lambda: None
    dispatcher.get_current_device = lambda: gpu
    codegen.devices = SimpleNamespace(get_context=lambda: SimpleNamespace(device=gpu))
    codegen.CUDACodeLibrary.get_cufunc = function_of
    driver._Linker.complete = complete
    driver._to_core_stream = lambda stream: stream
    dispatcher._Kernel.bind = lambda kernel: None
    dispatcher.LaunchConfig = SimpleNamespace
    dispatcher.launch = lambda stream, config, kernel, *words: kernel.launch(
        config.grid[0], config.block[0], words
    )
    return seen

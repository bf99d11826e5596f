"""LLVM assembly to object code, and object code to addresses in this process."""

from __future__ import annotations

import functools
import threading

import llvmlite.binding as llvm

# llvmlite's shared context is not safe across threads.
lock = threading.RLock()

# Lines of assembly. Past this the full pipeline takes three times as long and wins almost nothing.
_LARGE = 24_000
LIGHT = 1  # the effort that does no more than is done for large code


@functools.cache
def cpu() -> tuple[str, str, str]:
    """What the object code is built for: triple, model and features."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _target_machine(effort: int) -> llvm.TargetMachine:
    triple, model, features = cpu()
    target = llvm.Target.from_triple(triple)
    return target.create_target_machine(model, features, opt=effort, jit=True)


def object_code(assembly: str, effort: int) -> bytes:
    """Compile LLVM assembly for this processor. `effort` is the optimisation level."""
    with lock:
        machine = _target_machine(effort)
        return bytes(machine.emit_object(optimised(assembly, machine, effort)))


def optimised(assembly: str, machine: llvm.TargetMachine, effort: int) -> llvm.ModuleRef:
    """Parse and optimise LLVM assembly. The caller holds the lock."""
    module = llvm.parse_assembly(assembly)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=effort)
    # A game's loops are short: these would cost compile time and win nothing.
    options.loop_unrolling = options.loop_vectorization = options.loop_interleaving = False
    passes = llvm.create_pass_builder(machine, options)
    if effort == LIGHT or (effort and assembly.count("\n") > _LARGE):
        pipeline = llvm.create_new_module_pass_manager()
        pipeline.add_sroa_pass()
        pipeline.add_dead_code_elimination_pass()
        pipeline.add_simplify_cfg_pass()
    else:
        pipeline = passes.getModulePassManager()
    pipeline.run(module, passes)
    return module


class Loaded:
    """Object code in memory. Its addresses are good for as long as this is alive."""

    def __init__(self, code: bytes) -> None:
        with lock:
            self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine(0))
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            self._engine.finalize_object()

    def address(self, name: str) -> int:
        with lock:
            return int(self._engine.get_function_address(name))

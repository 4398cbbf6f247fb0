"""All that rests on Numba's private names. It applies to our own functions only, and no score depends on it."""

import logging
from functools import cache
from types import SimpleNamespace
from typing import Any

from llvmlite.binding import create_pass_builder, create_pipeline_tuning_options
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.cpu import CPUTargetOptions
from numba.core.runtime import rtsys

from .threads import raise_if_stopped, without_garbage_collection

# Only `combine` has so many. The further rounds would add seconds to its first run, and nothing to its speed.
_MANY_STEPS = 20
# These are for closures, expressions on whole arrays, and the like. Kernels have none.
_UNNEEDED_PASSES = {
    "InlineClosureLikes",
    "InlineInlinables",
    "InlineOverloads",
    "NopythonRewrites",
    "WithLifting",
}


class _KernelCache(FunctionCache):
    """Numba's cache on disk. This one loads faster, and survives damaged files."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # Numba would first import all that its compiler needs, SciPy included, which is half of the
            # time of a small query. Code that is already compiled needs only the runtime.
            with without_garbage_collection():
                rtsys.initialize(context)
                return self._load_overload(signature, context)
        except Exception:
            self.flush()
            return None


class _KernelLibrary(JITCodeLibrary):
    """A kernel with all its steps. A large one gets one round of optimization, where Numba takes three."""

    def add_linking_library(self, library: Any) -> None:
        super().add_linking_library(library)
        if isinstance(library, _StepLibrary):
            self._linking_libraries = list(
                dict.fromkeys(self._linking_libraries + library._linking_libraries)
            )

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        if self._is_small():
            super()._optimize_functions(module)

    def _is_small(self) -> bool:
        return len(self._linking_libraries) < _MANY_STEPS

    def _optimize_final_module(self) -> None:
        module = self._final_module
        for symbol in (*module.functions, *module.global_variables):
            # Only the kernel is used from outside. LLVM may then drop what the steps do not need, which
            # includes the references for which loading would import Numba's module of array functions.
            if not symbol.is_declaration and self.name not in symbol.name:
                symbol.linkage = "internal"
        if self._is_small():
            super()._optimize_final_module()
            return
        options = create_pipeline_tuning_options(speed_level=2)
        # Its loops are short, so unrolling them is not worth the time.
        options.loop_vectorization, options.loop_unrolling = True, False
        builder = create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(module, builder)


class _StepLibrary(_KernelLibrary):
    """A step is only ever a part of kernels, so it is not linked, optimized or turned into machine code alone."""

    # Numba would write into the machine code where to find its Python objects. Steps use none.
    codegen: Any = SimpleNamespace(set_env=lambda name, environment: None)

    def finalize(self) -> None:
        self._finalized = True

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _get_module_for_linking(self) -> Any:
        return self._final_module

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _KernelCompiler(Compiler):
    """Numba makes one of these for each of our functions that it has to compile."""

    library_class = _KernelLibrary

    def __init__(self, *arguments: Any, **options: Any) -> None:
        # Compiling takes seconds, so Ctrl-C should not have to wait for the end of it.
        raise_if_stopped()
        _announce_compiling()
        with without_garbage_collection():
            super().__init__(*arguments, **options)

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [it for it in pipeline.passes if it[0].__name__ not in _UNNEEDED_PASSES]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with without_garbage_collection():
            return super().compile_extra(function)


class _StepCompiler(_KernelCompiler):
    library_class = _StepLibrary


@cache
def _announce_compiling() -> None:
    logging.getLogger("semsim_rdf").warning(
        "semsim-rdf is compiling the kernels for this work; later runs reuse them."
    )


def _known(**options: bool) -> dict[str, Any]:
    return {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}


def enable_caching(kernel: Any) -> None:
    kernel._cache = _KernelCache(kernel.py_func)
    # Numba would search all installed packages for its extensions, of which kernels use none.
    kernel._compilation_chain_init_hook = lambda: None


def options_for(is_step: bool, allocates: bool) -> dict[str, Any]:
    # Wrappers that nothing calls would take time to compile. `_nrt` counts references to arrays, which
    # takes longer than a step's work, and makes threads wait on each other.
    return {"pipeline_class": _StepCompiler if is_step else _KernelCompiler} | _known(
        no_cfunc_wrapper=True, no_cpython_wrapper=is_step, _nrt=allocates
    )

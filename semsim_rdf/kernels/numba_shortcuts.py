"""All that rests on Numba's private names. It applies to our own functions only, and no score depends on it."""

import logging
from functools import cache
from types import SimpleNamespace
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.cpu import CPUTargetOptions
from numba.core.runtime import rtsys

from .threads import raise_if_stopped


class _KernelCache(FunctionCache):
    """Numba's cache on disk. This one loads faster, and survives damaged files."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # Numba would first import all that its compiler needs, SciPy included, which is half of the
            # time of a small query. Code that is already compiled needs only the runtime.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:
            self.flush()
            return None


class _KernelCompiler(Compiler):
    """Numba makes one of these for each of our functions that it has to compile."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        # Compiling takes seconds, so Ctrl-C should not have to wait for the end of it.
        raise_if_stopped()
        _announce_compiling()
        super().__init__(*arguments, **options)


class _StepLibrary(JITCodeLibrary):
    """Code that is only ever linked into a kernel.

    Numba would optimize it and make machine code of it, and then again for each function that it is linked into.
    """

    # Numba would write into the machine code where to find its Python objects. Steps use none.
    codegen: Any = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _StepCompiler(_KernelCompiler):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.state.library = _StepLibrary(self.state.targetctx.codegen(), "step")


@cache
def _announce_compiling() -> None:
    logging.getLogger("semsim_rdf").warning(
        "semsim-rdf is compiling the kernels for this work; later runs reuse them."
    )


def _known(**options: bool) -> dict[str, Any]:
    return {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}


def enable_caching(kernel: Any) -> None:
    kernel._cache = _KernelCache(kernel.py_func)


# Wrappers that nothing calls would take time to compile.
KERNEL_OPTIONS = {"pipeline_class": _KernelCompiler} | _known(no_cfunc_wrapper=True)
INNER_OPTIONS = KERNEL_OPTIONS | {"pipeline_class": _StepCompiler} | _known(no_cpython_wrapper=True)
# `_nrt` counts references to arrays. That takes longer than a step's work, and makes threads wait on each other.
STEP_OPTIONS = _known(_nrt=False)

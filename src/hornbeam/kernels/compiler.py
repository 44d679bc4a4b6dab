"""The one place that configures Numba: options, the disk cache and dispatch by type."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import numba
from llvmlite import binding as llvm
from numba.core import event
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.types.misc import unliteral
from numba.extending import overload

_VECTORISED: set[str] = set()


class _Library(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """The pass over the whole kernel makes this first pass needless."""


class _HelperLibrary(_Library):
    """Code that is linked, optimised and turned into machine code only as part of a kernel.

    By default Numba does all three at every level of the call graph, which doubles the first run.
    """

    def finalize(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        """Without machine code, there is nowhere to note a function's Python environment."""
        return SimpleNamespace(set_env=lambda *_: None)


def _callees(library: Any, found: dict[Any, None]) -> dict[Any, None]:
    """The libraries that one calls, directly or through helpers, each after those that it calls."""
    for callee in library._linking_libraries:
        if callee not in found and isinstance(callee, _HelperLibrary):
            _callees(callee, found)
        found[callee] = None
    return found


class _KernelLibrary(_Library):
    """Optimises a kernel together with its helpers, which become private to it.

    Most of our loops are either short or bound by look-ups, and are slower vectorised.
    """

    def finalize(self) -> None:
        # The linker takes only what is already called for, so callers go first.
        self._linking_libraries = list(reversed(_callees(self, {})))
        super().finalize()

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        vectorised = self.name in _VECTORISED
        options = llvm.create_pipeline_tuning_options(speed_level=3 if vectorised else 1)
        options.loop_vectorization = options.loop_unrolling = vectorised
        options.slp_vectorization = vectorised
        builder = llvm.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)

    def _get_compiled_object(self) -> Any:
        if self._compiled_object is None:  # Ctrl-C was lost in the callback that keeps the object.
            raise KeyboardInterrupt
        return super()._get_compiled_object()


# They serve closures, comprehensions and array expressions, of which kernels have none.
_IDLE_PASSES = {"inline_closure_likes", "nopython_rewrites"}


class _Pipeline(Compiler):
    def define_pipelines(self) -> Any:
        state = self.state
        library = _HelperLibrary if state.flags.no_cpython_wrapper else _KernelLibrary
        state.library = library(state.targetctx.codegen(), state.func_id.func_name)
        state.library.enable_object_caching()
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [step for step in pipeline.passes if step[0].name() not in _IDLE_PASSES]
        pipeline.finalize()
        return [pipeline]


# Without the runtime, kernels cannot allocate, and so count no references in their loops.
_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "pipeline_class": _Pipeline,
}
_INNER = {**_OPTIONS, "no_cpython_wrapper": True}

# Numba checks only a kernel's own file, so an edit to a helper would leave its callers stale.
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_DIGEST = hashlib.sha256(_SOURCES).hexdigest()[:12]


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile, on first use, a function that Python calls. It releases the GIL."""
    function.__qualname__ += f"_{_DIGEST}"
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # No folder is writable: each process compiles for itself.
        compiled.enable_caching()
    return cast(Function, compiled)


def vectorised_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel whose loops are long and plain enough to repay unrolling and vectorising."""
    _VECTORISED.add(f"{function.__name__}_{_DIGEST}")
    return kernel(function)


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels and other helpers call."""
    compiled = numba.njit(**_INNER)(function)
    template_for = compiled.get_call_template
    # Numba would compile the function again for each constant that a caller passes.
    compiled.get_call_template = lambda args, kws: template_for(tuple(map(unliteral, args)), kws)
    return cast(Function, compiled)


_VARIANTS: dict[Callable[..., Any], dict[type, Callable[..., Any]]] = {}


def generic[Function: Callable[..., Any]](default: Function) -> Function:
    """A helper chosen at compile time by the named-tuple class of its first argument.

    Only the variant in use is compiled, so a classifier never waits for regression's code.
    """
    variants = _VARIANTS[default] = {}

    @overload(default, strict=False, jit_options=_INNER)  # type: ignore[untyped-decorator]
    def choose(*args: Any) -> Callable[..., Any]:
        return variants.get(args[0].instance_class, default)

    return default


def variant[Function: Callable[..., Any]](
    of: Callable[..., Any], *classes: type
) -> Callable[[Function], Function]:
    """Register the body that a `generic` helper has for these classes."""

    def register(function: Function) -> Function:
        _VARIANTS[of].update(dict.fromkeys(classes, function))
        return function

    return register


class _Announcer(event.Listener):
    def __init__(self, callback: Callable[[], object]) -> None:
        self.pending = [callback]

    def on_start(self, _: object) -> None:
        while self.pending:
            self.pending.pop()()

    def on_end(self, _: object) -> None:
        pass


@contextmanager
def announcing(callback: Callable[[], object]) -> Iterator[None]:
    """Call back, once, if a kernel has to be compiled within the block."""
    with event.install_listener("numba:compile", _Announcer(callback)):
        yield

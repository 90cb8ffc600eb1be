"""How our numba kernels are compiled and cached.

Left to itself, numba optimises each function, turns it into machine code and wraps it for Python, and then does the
first two again within every function above it. Here that is done once, for the function that Python calls. What
that calls in turn is only translated for LLVM, and linked in.
"""

import functools
import gc
import hashlib
import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

import numba
from numba.core import cgutils, compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic, is_jitted

_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# Unless these are given, numba takes them from whichever function happens to call first.
_NOT_INHERITED = {"_nrt": True, "fastmath": False, "forceinline": False}


def kernel(function: Callable[..., Any], *, also_uses: Sequence[Any] = (), **options: Any) -> Callable[..., Any]:
    """Compile a function so that it releases the GIL, and cache it on disk where that is possible.

    `also_uses` are compiled helpers that the function reaches without naming them in its own module.
    """
    # numba checks only a function's own file for changes, so a helper edited elsewhere would leave a stale
    # cache. The cache is filed under the qualified name, which therefore carries the helpers' fingerprint.
    helpers = [value.py_func for value in (*function.__globals__.values(), *also_uses) if is_jitted(value)]
    foreign = sorted(
        _digest(inspect.getfile(helper)) + helper.__qualname__
        for helper in helpers
        if helper.__module__ != function.__module__
    )
    if foreign:
        function.__qualname__ += "_" + hashlib.sha256("".join(foreign).encode()).hexdigest()[:8]
    compiled = _Kernel(function, targetoptions=_OPTIONS | _NOT_INHERITED | options, pipeline_class=_Compiler)
    with suppress(RuntimeError):  # no writable cache folder
        compiled.enable_caching()
    return compiled


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a helper that allocates nothing, keeps no reference counts, and dissolves into its callers.

    The counts are atomic, so they are slow, and slower still on arrays that threads share.
    """
    return kernel(function, forceinline=True, _nrt=False)


def allocating(function: Callable[..., Any]) -> Callable[..., Any]:
    """As `inlined`, for a helper that makes arrays."""
    return kernel(function, forceinline=True)


def vectorised(function: Callable[..., Any]) -> Callable[..., Any]:
    """As `inlined`, and free to fuse and reorder arithmetic, which loops need if they are to use SIMD."""
    return kernel(function, forceinline=True, _nrt=False, fastmath={"contract", "reassoc", "nsz"})


def by_address(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Compile a function that only `caller` calls. Python must not, since the code that would let it is left out."""
    return functools.partial(kernel, no_cpython_wrapper=True, **options)


def signature_of(function: Callable[..., Any]) -> Any:
    """The numba signature that a function's annotations state. Those of arrays are in `_arrays`."""
    declared = inspect.signature(function)
    arguments = [_numba_type(parameter.annotation) for parameter in declared.parameters.values()]
    return _numba_type(declared.return_annotation)(*arguments)


def _numba_type(annotation: Any) -> Any:
    if get_origin(annotation) is Annotated:
        return get_args(annotation)[1]
    if get_origin(annotation) is tuple:
        return numba.types.Tuple([_numba_type(member) for member in get_args(annotation)])
    if hasattr(annotation, "_fields"):
        members = [_numba_type(member) for member in annotation.__annotations__.values()]
        return numba.types.BaseTuple.from_types(members, annotation)
    return numba.none if annotation is None else numba.typeof(annotation())


@functools.cache
def address_of(compiled: Any, signature: Any = None) -> int:
    """Where the code of a compiled function starts in this process, for `caller(signature)` to call."""
    signature = signature or signature_of(compiled)
    compiled.compile(signature)
    result = compiled.overloads[signature.args]
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


def caller(signature: Any) -> Any:
    """For use in kernels: `call(address, *arguments)` calls any compiled function that has this signature.

    A kernel that is given the function itself is compiled anew for each, in every process. A `cfunc` avoids that
    too, but swallows exceptions.
    """

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        convention, result = context.call_conv, signature.return_type
        pointer = builder.inttoptr(arguments[0], convention.get_function_type(result, signature.args).as_pointer())
        values = cgutils.unpack_tuple(builder, arguments[1])
        status, value = convention.call_function(builder, pointer, result, signature.args, values)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return value

    def call(typing_context: Any, address: Any, *arguments: Any) -> Any:
        if len(arguments) != len(signature.args):
            return None
        return signature.return_type(numba.uintp, numba.types.StarArgTuple.from_types(signature.args)), generate

    return intrinsic(call)


def _reinterpret(typing_context: Any, value: Any) -> Any:
    """The int32 that has the bits of a float32, or the reverse."""
    other = numba.int32 if value == numba.float32 else numba.float32

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(other))

    return other(value), generate


same_bits: Any = intrinsic(_reinterpret)


def is_ours(code: Any) -> bool:
    """Whether a class or function is motilefit's, and not a user's."""
    return str(code.__module__).startswith("motilefit.")


@functools.cache
def _digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


class _Kernel(CPUDispatcher):
    """Python calls this as it would any of numba's functions. Compiled code calls an unfinished copy."""

    targetctx: Any

    @functools.cached_property
    def _numba_type_(self) -> Any:
        def call(typing_context: Any, *kinds: Any) -> Any:
            callee = self._unfinished(kinds)

            def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
                context.add_linking_libs([callee.library])
                values = cgutils.unpack_tuple(builder, arguments[0], len(kinds))
                return context.call_internal(builder, callee.fndesc, callee.signature, values)

            return callee.signature.return_type(numba.types.StarArgTuple.from_types(kinds)), generate

        call.__name__ = self.py_func.__name__
        self._call = intrinsic(call)
        self.typingctx.refresh()
        return self.typingctx.resolve_value_type(self._call)

    def _unfinished(self, kinds: tuple[Any, ...]) -> Any:
        flags: Any = compiler.Flags()
        self.targetdescr.options.parse_as_flags(flags, self.targetoptions)
        flags.no_compile = flags.no_cpython_wrapper = True
        library = _Unfinished(self.targetctx.codegen(), self.py_func.__name__)
        return compiler.compile_extra(self.typingctx, self.targetctx, self.py_func, kinds, None, flags, {}, library)


class _Unfinished(JITCodeLibrary):
    """Code that is only ever linked into other code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Whole(JITCodeLibrary):
    """A kernel with private copies of all that it calls, so that its last bits never depend on what ran before."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        super()._optimize_final_module()


class _Compiler(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Whole(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        collecting = gc.isenabled()
        gc.disable()  # it would search the compiler's millions of live objects again and again
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()

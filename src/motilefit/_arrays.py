"""Arrays in compiled code: annotations that give their numba types, and a way to make them that compiles quickly."""

from typing import Annotated, Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

# A digit gives the number of axes, if there are several. All are contiguous.
Floats = Annotated[np.ndarray, types.float32[::1]]
Floats2 = Annotated[np.ndarray, types.float32[:, ::1]]
Floats3 = Annotated[np.ndarray, types.float32[:, :, ::1]]
Doubles = Annotated[np.ndarray, types.float64[::1]]
Doubles2 = Annotated[np.ndarray, types.float64[:, ::1]]
Counts = Annotated[np.ndarray, types.int64[::1]]
Counts2 = Annotated[np.ndarray, types.int64[:, ::1]]
Indices = Annotated[np.ndarray, types.int32[::1]]
Indices2 = Annotated[np.ndarray, types.int32[:, ::1]]
Words = Annotated[np.ndarray, types.uint64[::1]]
Bytes = Annotated[np.ndarray, types.uint8[::1]]
Bytes2 = Annotated[np.ndarray, types.uint8[:, ::1]]
Flags = Annotated[np.ndarray, types.boolean[::1]]

_ALIGNMENT = 64  # bytes: a cache line, and the widest SIMD vector


def _allocator(*, cleared: bool) -> Any:
    """`np.empty` or `np.zeros`, for sizes from 0 up. numba compiles its own for every type, which takes seconds."""

    def allocate(typing_context: Any, shape: Any, dtype: Any) -> Any:
        single = isinstance(shape, types.Integer)
        axes = 1 if single else len(shape)
        kind = types.Array(dtype.dtype, axes, "C")

        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            sizes = [arguments[0]] if single else cgutils.unpack_tuple(builder, arguments[0])
            strides = [context.get_constant(types.intp, context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
            for size in reversed(sizes):
                strides.insert(0, builder.mul(strides[0], size))
            memory = context.nrt.meminfo_alloc_aligned(builder, strides[0], _ALIGNMENT)
            data, array = context.nrt.meminfo_data(builder, memory), context.make_array(kind)(context, builder)
            if cleared:
                cgutils.memset(builder, data, strides[0], 0)
            populate_array(array, builder.bitcast(data, array.data.type), sizes, strides[1:], strides[-1], memory)
            return array._getvalue()

        return kind(types.intp if single else types.UniTuple(types.intp, axes), dtype), generate

    return intrinsic(allocate)


empty, zeros = _allocator(cleared=False), _allocator(cleared=True)

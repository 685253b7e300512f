"""Linear algebra for matrices so small that a call to LAPACK would cost more than the work."""

import math

import numpy as np

from panelsim.modelling.engine import Array
from panelsim.runtime.compiled import kernel, summing_kernel


@summing_kernel
def dot(a: Array, i: int, b: Array, j: int, size: int) -> float:
    """Of the start of row `i` of `a` and row `j` of `b`."""
    total = 0.0
    for k in range(size):
        total += a[i, k] * b[j, k]
    return total


@kernel
def factorise(matrix: Array, size: int) -> float:
    """Cholesky's factor, in place of the lower triangle's first `size` rows. Returns the log determinant."""
    volume, product = 0.0, 1.0
    for j in range(size):
        pivot = max(matrix[j, j] - dot(matrix, j, matrix, j, j), 1e-12)
        matrix[j, j] = math.sqrt(pivot)
        scale = 1 / matrix[j, j]
        for i in range(j + 1, size):
            matrix[i, j] = (matrix[i, j] - dot(matrix, i, matrix, j, j)) * scale
        product *= pivot
        if j % 8 == 7:
            volume, product = volume + math.log(product), 1.0
    return volume + math.log(product)


@kernel
def back_substitute(factor: Array, size: int, out: Array) -> None:
    """Least squares, where the factorised cross-products have the response in row `size`."""
    for i in range(size - 1, -1, -1):
        left = factor[size, i]
        for k in range(i + 1, size):
            left -= factor[k, i] * out[k]
        out[i] = left / factor[i, i]


@kernel
def copy_into(target: Array, source: Array) -> None:
    """Both are contiguous. This compiles far sooner than a slice assignment, and runs faster."""
    flat_target, flat_source = target.reshape(-1), source.reshape(-1)
    for i in range(len(flat_source)):
        flat_target[i] = flat_source[i]


@kernel
def invert_each(stack: Array, diagonal: Array) -> float:
    """Add `diagonal` to each matrix and invert it in place. Returns the sum of their log determinants."""
    size, volume, each = len(diagonal), 0.0, 0.0
    last, factor, root = np.zeros((size, size)), np.empty((size, size)), np.zeros((size, size))
    for n in range(len(stack)):
        matrix, differs = stack[n], n == 0
        for i in range(size):
            differs |= matrix[i, i] != last[i, i] or matrix[i, 0] != last[i, 0]
        if differs:  # in a complete block, everyone's is the same
            copy_into(last, matrix)
            copy_into(factor, matrix)
            for i in range(size):
                factor[i, i] += diagonal[i]
            each = factorise(factor, size)
            for i in range(size):
                root[i, i] = 1 / factor[i, i]
                for j in range(i):
                    root[j, i] = -dot(factor, i, root, j, i) * root[i, i]
            for i in range(size):
                for j in range(i + 1):
                    matrix[i, j] = matrix[j, i] = dot(root, i, root, j, size)
        else:
            copy_into(matrix, stack[n - 1])
        volume += each
    return volume

"""Nonnegative solutions of linear equations, in exact arithmetic."""

import random

from flint import fmpq, fmpq_mat

from proofs_check.budget import spend

Column = dict[int, fmpq]  # the entries that are not zero, by row


def nonnegative_solution(columns: list[Column], target: Column, height: int) -> dict[int, fmpq] | None:
    """Positive weights for some of the columns, by index, whose combination is the target.

    This is the first phase of the revised simplex method: it drives out one artificial column for each row.
    """
    flips = [-1 if target.get(row, 0) < 0 else 1 for row in range(height)]
    matrix = fmpq_mat(height, len(columns))
    for index, column in enumerate(columns):
        for row, entry in column.items():
            matrix[row, index] = entry * flips[row]
    sizes = [sum(map(abs, column.values())) or 1 for column in columns]
    values = [abs(target.get(row, fmpq())) for row in range(height)]
    inverse = fmpq_mat([[int(row == other) for other in range(height)] for row in range(height)])
    basis: list[int | None] = [None] * height
    chance = random.Random(0)  # ties are broken at random, against cycling
    for _ in range(6 * height):
        if not any(value for value, index in zip(values, basis) if index is None):
            return {index: value for value, index in zip(values, basis) if index is not None and value}
        spend(10 + height * (height + len(columns)) // 60)
        gains = (fmpq_mat([[int(index is None) for index in basis]]) * inverse * matrix).entries()
        best = max(((gain / sizes[index], index) for index, gain in enumerate(gains) if gain > 0), default=None)
        if best is None:
            return None
        step = (inverse * fmpq_mat([[matrix[row, best[1]]] for row in range(height)])).entries()
        rows = [row for row in range(height) if step[row] > 0]
        pivot = min(rows, key=lambda row: (values[row] / step[row], basis[row] is not None, chance.random()))
        change = [(entry - int(row == pivot)) / step[pivot] for row, entry in enumerate(step)]
        inverse -= fmpq_mat(height, 1, change) * fmpq_mat([[inverse[pivot, other] for other in range(height)]])
        values = [value - share * values[pivot] for value, share in zip(values, change)]
        basis[pivot] = best[1]
    return None

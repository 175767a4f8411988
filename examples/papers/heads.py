"""The aquifer's true heads, from a classical solver: finite volumes around the nodes of a square grid, and
Peaceman and Rachford's alternating directions in time."""

from collections.abc import Iterator

Grid = list[list[float]]

STORAGE, SIDE, PERIOD, PERIODS = 1e-4, 1020.0, 0.2, 50

# The head jumps at the start. Steps that grow from almost nothing damp each wavelength in turn.
FIRST_STEPS, GROWTH, STEPS_PER_PERIOD = 60, 1.15, 4


class Line:
    """Diffusion along one row or column. Its ends either keep their heads or let nothing through."""

    def __init__(self, conductivity: list[float], has_fixed_ends: bool) -> None:
        spacing = SIDE / (len(conductivity) - 1)
        faces = [2 * a * b / (a + b) / (STORAGE * spacing**2) for a, b in zip(conductivity, conductivity[1:])]
        end = 0 if has_fixed_ends else 2  # a node on the edge has half a volume
        self.below = [0, *faces[:-1], end * faces[-1]]
        self.above = [end * faces[0], *faces[1:], 0]

    def explicit(self, heads: list[float], dt: float) -> list[float]:
        stencils = zip(self.below, self.above, [0, *heads], heads, [*heads[1:], 0])
        return [h + dt * (below * (left - h) + above * (right - h)) for below, above, left, h, right in stencils]

    def implicit(self, heads: list[float], dt: float) -> list[float]:
        """Thomas's algorithm."""
        eliminated, share, value = [], 0.0, 0.0
        for below, above, head in zip(self.below, self.above, heads):
            pivot = 1 + dt * (below * (1 - share) + above)
            share, value = dt * above / pivot, (head + dt * below * value) / pivot
            eliminated.append((share, value))
        return [value := rest + share * value for share, rest in reversed(eliminated)][::-1]


def transpose(grid: Grid) -> Grid:
    return [list(column) for column in zip(*grid)]


def steps_of(period: int) -> list[float]:
    shares = [GROWTH**i for i in range(FIRST_STEPS)] if period == 0 else [1.0] * STEPS_PER_PERIOD
    return [PERIOD * share / sum(shares) for share in shares]


def solve(conductivity: Grid) -> Iterator[Grid]:
    """Heads as [y][x] at the end of each period. They start at 0, and stay 1 at the first x and 0 at the last."""
    rows = [Line(row, has_fixed_ends=True) for row in conductivity]
    columns = [Line(column, has_fixed_ends=False) for column in transpose(conductivity)]
    heads = [[1.0] + [0.0] * (len(row) - 1) for row in conductivity]
    for period in range(PERIODS):
        for dt in steps_of(period):
            heads = transpose([line.explicit(h, dt / 2) for line, h in zip(columns, transpose(heads))])
            heads = [line.explicit(line.implicit(h, dt / 2), dt / 2) for line, h in zip(rows, heads)]
            heads = transpose([line.implicit(h, dt / 2) for line, h in zip(columns, transpose(heads))])
        yield heads

"""Whole solves in JAX, in f64. All is compiled before the clock starts, and measuring the error stops it."""

import itertools
import time
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import scipy.optimize
from jax.flatten_util import ravel_pytree
from peers.derivatives import Array, Layers, Streams, mlp
from peers.problems import Problem, relative_error
from scipy.linalg import blas, lapack

jax.config.update("jax_enable_x64", True)

LOOK_SECONDS = 0.1  # between measurements of the error
ADAM_SHARE, ADAM_RATE, ADAM_STEPS_PER_CALL = 0.15, 3e-3, 50
LBFGS_MEMORY = 50
LBFGS_STEPS_PER_DRAW, NEWTON_STEPS_PER_DRAW = 1000, 20
MOST_TRIALS = 30  # of the damping, in one step
PROBE = 0.1  # the share of a step over which the residuals' curvature is taken
CANDIDATES = 8  # for each point of a draw


class Outcome(NamedTuple):
    error: float  # the least of the run
    seconds: float  # until it got there
    compile_seconds: float


class Points(NamedTuple):
    inside: Array
    sides: Array
    given: Array  # the values on the sides


class Pinn:
    """A problem's residuals as functions of one vector of weights. Their squares sum to the usual loss."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.first_weights, self.unravel = ravel_pytree(problem.network.first_layers(np.random.default_rng(0)))

    def layers(self, weights: Array) -> Layers:
        """With the map of the box to [-1, 1] folded into the first."""
        (w, b), *rest = self.unravel(weights)
        low, high = np.array(self.problem.low), np.array(self.problem.high)
        return [(w * (2 / (high - low))[:, None], b - (high + low) / (high - low) @ w), *rest]

    def values(self, weights: Array, x: Array) -> Array:
        return mlp(self.layers(weights), jnp.tanh, x)[:, : len(self.problem.outputs)]

    def inner(self, weights: Array, x: Array) -> Array:
        residuals = self.problem.equation(Streams(self.problem.network, self.layers(weights), x), jnp)
        return jnp.stack(residuals, 1) / np.sqrt(self.problem.inner_points)

    def outer(self, weights: Array, x: Array) -> Array:
        return self.values(weights, x) / np.sqrt(self.problem.side_points)

    def residuals(self, weights: Array, points: Points) -> Array:
        misfit = self.outer(weights, points.sides) - points.given / np.sqrt(self.problem.side_points)
        return jnp.concatenate([self.inner(weights, points.inside).ravel(), misfit.ravel()])

    def loss(self, weights: Array, points: Points) -> Array:
        return jnp.sum(self.residuals(weights, points) ** 2)

    def jacobian(self, weights: Array, points: Points) -> Array:
        def rows(function: Callable[[Array, Array], Array], x: Array) -> Array:
            return jax.vmap(lambda point: jax.jacrev(function)(weights, point[None]))(x).reshape(-1, weights.size)

        return jnp.concatenate([rows(self.inner, points.inside), rows(self.outer, points.sides)])


class Sampler:
    """Quasi-random points, then residual-based adaptive ones (RAD, with k = c = 1), which a front needs."""

    def __init__(self, pinn: Pinn) -> None:
        problem, self.rng = pinn.problem, np.random.default_rng(0)
        sides = problem.sides()
        self.first = jax.device_put(Points(problem.inside(0, problem.inner_points), sides, problem.exact(sides)))
        self.candidates = problem.inside(1, CANDIDATES * problem.inner_points)
        self.inner = compiled(pinn.inner, pinn.first_weights, self.candidates)

    def draw(self, weights: Array) -> Points:
        sizes = np.linalg.norm(self.inner(weights, self.candidates), axis=1)
        odds = sizes / sizes.mean() + 1
        chosen = self.rng.choice(self.candidates, len(self.first.inside), replace=False, p=odds / odds.sum())
        return self.first._replace(inside=jax.device_put(chosen))


def compiled(function: Callable[..., Array], *arguments: object) -> Callable[..., Array]:
    return jax.jit(function).lower(*arguments).compile()


class Watch:
    """The clock of a solve, and its errors over time."""

    def __init__(self, pinn: Pinn, budget: float) -> None:
        self.budget, self.grid = budget, pinn.problem.grid()
        self.exact, self.values = pinn.problem.exact(self.grid), compiled(pinn.values, pinn.first_weights, self.grid)
        self.looks: list[tuple[float, float]] = []
        self.compile_seconds, self.origin = 0.0, time.perf_counter()

    def start(self) -> None:
        self.compile_seconds, self.origin = self.seconds(), time.perf_counter()

    def seconds(self) -> float:
        return time.perf_counter() - self.origin

    def goes_on(self, weights: Array, share: float = 1) -> bool:
        """Notes the error, and says whether any of that share of the budget is left."""
        seconds = self.seconds()
        if not self.looks or seconds >= self.looks[-1][0] + LOOK_SECONDS:
            self.looks.append((seconds, relative_error(np.asarray(self.values(weights, self.grid)), self.exact)))
            self.origin += self.seconds() - seconds
        return seconds < share * self.budget

    def outcome(self) -> Outcome:
        seconds, error = min(self.looks, key=lambda look: look[1])
        return Outcome(error, seconds, self.compile_seconds)


def adam_then_lbfgs(pinn: Pinn, watch: Watch) -> None:
    """Adam in a compiled loop, then SciPy's L-BFGS-B on the compiled gradient, as DeepXDE calls it."""

    def adam_steps(state: tuple[Array, ...], points: Points) -> tuple[Array, ...]:
        def step(_: int, state: tuple[Array, ...]) -> tuple[Array, ...]:
            weights, mean, square, count = state
            gradient = jax.grad(pinn.loss)(weights, points)
            mean, square, count = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2, count + 1
            direction = mean / (1 - 0.9**count) / (jnp.sqrt(square / (1 - 0.999**count)) + 1e-8)
            return weights - ADAM_RATE * direction, mean, square, count

        return jax.lax.fori_loop(0, ADAM_STEPS_PER_CALL, step, state)

    def check_time(weights: Array) -> None:
        if not watch.goes_on(weights):
            raise StopIteration

    sampler, zeros = Sampler(pinn), jnp.zeros_like(pinn.first_weights)
    state = (pinn.first_weights, zeros, zeros, jnp.zeros(()))
    adam = compiled(adam_steps, state, sampler.first)
    objective = compiled(jax.value_and_grad(pinn.loss), pinn.first_weights, sampler.first)
    watch.start()
    while watch.goes_on(state[0], ADAM_SHARE):
        state = jax.block_until_ready(adam(state, sampler.first))
    weights = np.asarray(state[0])
    options = {"maxcor": LBFGS_MEMORY, "maxiter": LBFGS_STEPS_PER_DRAW, "maxls": 50, "ftol": 0, "gtol": 0}
    while watch.goes_on(weights):
        weights = scipy.optimize.minimize(
            objective, weights, (sampler.draw(weights),), "L-BFGS-B", jac=True, callback=check_time, options=options
        ).x


def gauss_newton(pinn: Pinn, watch: Watch) -> None:
    """Levenberg-Marquardt with geodesic acceleration. OpenBLAS forms the Gram matrix, since it is faster than XLA."""
    sampler, weights, damping = Sampler(pinn), np.asarray(pinn.first_weights), 1.0
    points = sampler.first
    residuals, jacobian = compiled(pinn.residuals, weights, points), compiled(pinn.jacobian, weights, points)

    def values_at(weights: Array) -> Array:
        return np.asarray(residuals(weights, points))

    def accelerated_step(factor: Array, columns: Array, values: Array) -> Array:
        velocity = -lapack.dpotrs(factor, blas.dgemv(1, columns, values))[0]
        slope = (values_at(weights + PROBE * velocity) - values) / PROBE
        bend = (slope - blas.dgemv(1, columns, velocity, trans=1)) / PROBE
        return velocity - lapack.dpotrs(factor, blas.dgemv(1, columns, bend))[0]

    watch.start()
    steps = itertools.count(1)
    while watch.goes_on(weights):
        if next(steps) % NEWTON_STEPS_PER_DRAW == 0:
            points = sampler.draw(weights)
        values, columns = values_at(weights), np.asarray(jacobian(weights, points)).T
        gram = blas.dsyrk(1, columns)
        for _ in range(MOST_TRIALS):
            damped = gram.copy("F")
            damped[np.diag_indices_from(damped)] += damping
            factor, failure = lapack.dpotrf(damped, clean=False, overwrite_a=True)
            trial = weights if failure else weights + accelerated_step(factor, columns, values)
            if np.linalg.norm(values_at(trial)) < np.linalg.norm(values):
                weights, damping = trial, damping / 3
                break
            damping *= 2


def solve(problem: Problem, solver: Callable[[Pinn, Watch], None], budget: float) -> Outcome:
    pinn = Pinn(problem)
    watch = Watch(pinn, budget)
    solver(pinn, watch)
    return watch.outcome()

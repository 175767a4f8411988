"""A network's derivatives in each form that users of JAX write."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

Array = Any  # of NumPy, JAX or PyTorch
Layers = list[tuple[Array, Array]]

ACTIVATIONS = {"tanh": jnp.tanh, "softplus": jax.nn.softplus}


class Network(NamedTuple):
    sizes: list[int]
    activation: str
    laplacian_axes: tuple[int, ...]  # empty where the second order is not enough

    def first_layers(self, rng: np.random.Generator) -> Layers:
        """Glorot's weights."""
        pairs = zip(self.sizes, self.sizes[1:])
        return [(rng.normal(0, np.sqrt(2 / (a + b)), (a, b)), rng.normal(0, 0.1, b)) for a, b in pairs]


def mlp(layers: Layers, activation: Callable[[Array], Array], x: Array) -> Array:
    for w, b in layers[:-1]:
        x = activation(x @ w + b)
    return x @ layers[-1][0] + layers[-1][1]


class Derivatives:
    """Of a network, at the rows of `x`."""

    def __init__(self, network: Network, layers: Layers, x: Array) -> None:
        self.network, self.layers, self.x = network, layers, x

    def __call__(self, output: int, *axes: int) -> Array:
        """A partial derivative of one output, or with no axes its value."""
        raise NotImplementedError

    def laplacian(self, output: int) -> Array:
        return sum(self(output, a, a) for a in self.network.laplacian_axes)


class Reverse(Derivatives):
    """`vmap` over nested `grad`: what most PINNs in JAX do."""

    def __call__(self, output: int, *axes: int) -> Array:
        def partial(point: Array, axes: tuple[int, ...]) -> Array:
            if not axes:
                return mlp(self.layers, ACTIVATIONS[self.network.activation], point)[output]
            return jax.grad(lambda p: partial(p, axes[:-1]))(point)[axes[-1]]

        return jax.vmap(lambda point: partial(point, axes))(self.x)


class Forward(Derivatives):
    """Nested `jvp` on the whole batch."""

    def __call__(self, output: int, *axes: int) -> Array:
        def partial(x: Array, axes: tuple[int, ...]) -> Array:
            if not axes:
                return mlp(self.layers, ACTIVATIONS[self.network.activation], x)
            return jax.jvp(lambda p: partial(p, axes[:-1]), (x,), (jnp.zeros_like(x).at[:, axes[-1]].set(1),))[1]

        return partial(self.x, axes)[:, output]


class Streams(Derivatives):
    """The gradient and the Laplacian, pushed through the layers by hand."""

    def __init__(self, network: Network, layers: Layers, x: Array) -> None:
        super().__init__(network, layers, x)
        (w, b), *rest = layers
        value, first, second = x @ w + b, list(w), 0.0
        for w, b in rest:
            y = ACTIVATIONS[network.activation](value)
            slope = 1 - y * y if network.activation == "tanh" else jax.nn.sigmoid(value)
            bend = -2 * y * slope if network.activation == "tanh" else slope * (1 - slope)
            second = (slope * second + bend * sum(first[a] ** 2 for a in network.laplacian_axes)) @ w
            value, first = y @ w + b, [(slope * stream) @ w for stream in first]
        self.value, self.first, self.second = value, first, second

    def __call__(self, output: int, *axes: int) -> Array:
        if not axes:
            return self.value[:, output]
        (axis,) = axes
        return self.first[axis][:, output]

    def laplacian(self, output: int) -> Array:
        return self.second[:, output]

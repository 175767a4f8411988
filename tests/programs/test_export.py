"""Exports agree with `pdec eval` when real readers read them. A test whose reader is not installed is skipped."""

import importlib.util
import json
import math
import os
import random
import subprocess
import unittest

from support import class_scratch

PROGRAM = """
const xi = [0.3, -1.2, 0.7]
space x in [100, 102], y in [0, 2*pi] periodic
time t in [0, 1e-3]
let bump(s) = s*exp(-s^2)
network [u, v](x, y, t) = mlp(layers = [7, 5], activation = gelu, gates = [t])
network w(x, t) = mlp(layers = [6, 1, 3], activation = bump, fourier = 4)
network T(x)
unknown c = 2 in [1, 3]
field K(x, t) = "k" from "k.csv"
field L(x, t) = "k" from "k.csv" with interpolation = linear
field S(x, t) = "k" from "k.csv" with interpolation = step
field P(y) from "p.csv" with interpolation = spline
let notch = polygon([[100.2, 1], [101.8, 1], [101.8, 5], [101, 2.5], [100.2, 5]])
let s = x - 101
equation u = c*sin(y) + s
equation v = 1e-6*s
equation w = 1e3*t
equation T = 293.15 + s
"""

EXPRESSIONS = [
    "[u, v, w, T]",
    "[u_x, v_yt, laplacian(u), w_xxt, T_xxx]",
    "c*u_t(101, y + 1, t/2)",
    "integral(T(r), r, 100, x, nodes = 4)",
    "integral(T over domain)",
    "[K, K_x, K_xt, L, L_t, S, P, P_y, P(y + 4)]",
    "[notch, notch_x, notch_y, kle(xi, length = 1, variance = 1)]",
    "[cos(3*s), tan(s), asin(s), acos(s), atan(9*s), atan2(s, y - 3), sinh(s), cosh(s), log10(x), erf(7*s), erfc(s)]",
    "[sigmoid(s), softplus(9*s), swish(s), mod(s, 0.3), floor(y), sign(s), abs(s)^1.5, min(s, 0), max(s, y - 3)]",
    "if(s > 0 and not y < 2 or t <= 1e-4, sqrt(abs(s)), 7)",
    "if(s > 0, log(s), 0.5) # */ \"??/",
]

DRIVER = """
#include <stdio.h>
void my_model_evaluate(const double *point, double *values);
int main(void) {
    double point[3], values[COLUMNS];
    while (scanf("%lf,%lf,%lf", point, point + 1, point + 2) == 3) {
        my_model_evaluate(point, values);
        for (int c = 0; c < COLUMNS; c++)
            printf("%.17g%c", values[c], c + 1 < COLUMNS ? ' ' : '\\n');
    }
}
"""

RING = """
space x in [-1, 1], y in [-1, 1]
domain x^2 + y^2 >= 0.09
network u(x, y)
equation laplacian(u) = 0
boundary u = x
"""


def needs(module):
    return unittest.skipUnless(importlib.util.find_spec(module), f"Python's {module} is not installed")


class ExportTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = scratch = class_scratch(cls)
        chance = random.Random(1)
        nodes = [(x, t) for x in (100, 100.3, 101, 101.2, 102) for t in (0, 4e-4, 1e-3)]
        scratch.write("k.csv", "x,t,k\n" + "".join(f"{x},{t},{chance.random()}\n" for x, t in nodes))
        scratch.write("p.csv", "y,P\n" + "".join(f"{i * math.pi / 3},{math.cos(i * math.pi / 3)}\n" for i in range(7)))
        # This name, and the comment in the last expression, would break the C file if they did not stay text.
        name = 'x\n#error "??'
        scratch.train(PROGRAM, "--method", "penalty", "--steps", 20, name=name)
        cls.run_name = f"{name}.run"
        cls.points = [[chance.uniform(100, 102), chance.uniform(0, 6.28), chance.uniform(0, 1e-3)] for _ in range(60)]
        cls.rows = "".join(",".join(map(repr, point)) + "\n" for point in cls.points)
        scratch.write("points.csv", "x,y,t\n" + cls.rows)
        table = scratch.evaluate(cls.run_name, *EXPRESSIONS, "--points", "points.csv")
        cls.expected = dict(list(table.items())[3:])
        scratch.train(RING, "--steps", 2, name="ring")

    def export(self, name):
        self.scratch.pdec("export", self.run_name, *EXPRESSIONS, "-o", name)
        return str(self.scratch.folder / name)

    def assert_agrees(self, rows):
        for (name, expected), actual in zip(self.expected.items(), zip(*rows, strict=True), strict=True):
            size = max(map(abs, expected))
            self.assertGreater(size, 0, name)
            for a, e in zip(actual, expected, strict=True):
                self.assertLessEqual(abs(a - e), 1e-11 * size, name)

    def test_c(self):
        self.scratch.write("driver.c", DRIVER)
        flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", f"-DCOLUMNS={len(self.expected)}"]
        command = [os.environ.get("CC", "cc"), *flags, "driver.c", self.export("my model.c"), "-lm", "-o", "driver"]
        subprocess.run(command, cwd=self.scratch.folder, check=True)
        result = subprocess.run(self.scratch.folder / "driver", input=self.rows, capture_output=True, text=True)
        self.assert_agrees([list(map(float, line.split())) for line in result.stdout.splitlines()])

    @needs("onnx")
    def test_onnx_is_well_formed(self):
        import onnx

        model = onnx.load(self.export("model.onnx"))
        onnx.checker.check_model(model, full_check=True)
        names = {entry.key: json.loads(entry.value) for entry in model.metadata_props}
        self.assertEqual(names, {"points": ["x", "y", "t"], "values": list(self.expected)})

    @needs("onnxruntime")
    def test_onnx_runtime(self):
        import numpy
        import onnxruntime

        session = onnxruntime.InferenceSession(self.export("model.onnx"))
        self.assert_agrees(session.run(["values"], {"points": numpy.array(self.points)})[0].tolist())

    @needs("meshio")
    def test_vtk_leaves_out_the_hole(self):
        import meshio

        arguments = ["ring.run", "u", "grad(u)", "u * 2", "--grid", "5,5"]
        self.scratch.pdec("export", *arguments, "--format", "vtk", "-o", "ring.vtk")
        mesh = meshio.read(self.scratch.folder / "ring.vtk")
        table = self.scratch.evaluate(*arguments)
        kept = [row for row in zip(*table.values()) if not math.isnan(row[2])]
        self.assertEqual(len(kept), 24)
        self.assertEqual(mesh.points.tolist(), [[x, y, 0] for x, y, *_ in kept])
        self.assertEqual(mesh.point_data["u"].ravel().tolist(), [row[2] for row in kept])
        self.assertEqual(mesh.point_data["grad(u)"].tolist(), [[row[3], row[4], 0] for row in kept])
        self.assertIn("u%20*%202", mesh.point_data)
        quadrilaterals = mesh.points[mesh.cells_dict["quad"]]
        self.assertEqual(len(quadrilaterals), 12)
        for corners in quadrilaterals:
            self.assertEqual((corners - corners[0])[:, :2].tolist(), [[0, 0], [0.5, 0], [0.5, 0.5], [0, 0.5]])

    @needs("meshio")
    def test_vtk_in_one_and_three_dimensions(self):
        import meshio

        for arguments, kind, count in [(["T", "--grid", 4], "line", 3), (["u", "--grid", "2,3,4"], "hexahedron", 6)]:
            self.scratch.pdec("export", self.run_name, *arguments, "-o", "mesh.vtk")
            self.assertEqual(len(meshio.read(self.scratch.folder / "mesh.vtk").cells_dict[kind]), count)

    @needs("safetensors")
    def test_the_model_file_is_safetensors(self):
        from safetensors.numpy import load_file

        tensors = load_file(self.scratch.folder / self.run_name / "model.safetensors")
        self.assertTrue(all(tensor.dtype == "float64" for tensor in tensors.values()))
        self.assertTrue({(7, 5), (5, 7)} & {tensor.shape for tensor in tensors.values()})

    def test_mistakes_are_named(self):
        for arguments, status, message in [
            ([], 2, "no file to export to"),
            (["-o", "u.txt"], 2, "cannot tell the format of u.txt"),
            (["-o", "u.c", "--at", "x=0"], 2, "are for --format vtk"),
            (["-o", "u.vtu", "--format", "vtk"], 2, "end its name in .vtk"),
            (["-o", "no/folder.c"], 1, "cannot write no/folder.c"),
            (["u - integral(u over domain)", "-o", "u.c"], 1, "integral over space"),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.scratch.pdec("export", "ring.run", *arguments, status=status).stderr)
        self.assertFalse(list(self.scratch.folder.glob("u.*")))

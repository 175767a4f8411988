"""`pdec plot`, `check --plot` and the report."""

import base64
import struct
import unittest
from html.parser import HTMLParser
from xml.etree import ElementTree

from support import ProgramTest, class_scratch

COLUMN = "`touch oops` <script>&#x0; '@a\\ $x"

INVERSE = f"""
# </pre><script>alert(1)</script>
space x in [0, 1]
time t in [0, 1]
network u(x, t) = mlp(layers = [8])
unknown k = 0.5
equation heat: u_t = k*u_xx
initial start: u = sin(pi*x)
boundary ends: u = 0
constraint positive: u >= 0
data seen: u = "{COLUMN}" from "seen.csv"
reference exact: u = exp(-t)*sin(pi*x)
"""

RING = """
space x in [-1, 1], y in [-1, 1]
domain x^2 + y^2 >= 0.25
network u(x, y) = mlp(layers = [8])
equation inside: laplacian(u) = 0
boundary rim: u = x
"""


def texts_of(svg):
    """The labels of a picture, which must be well-formed XML."""
    return ["".join(text.itertext()).strip() for text in ElementTree.fromstring(svg).findall(".//{*}text")]


class Report(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.pictures = set(), "", {}
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        attributes = dict(attrs)
        if "src" in attributes:
            kind, content = attributes["src"].split(",")
            assert kind == "data:image/svg+xml;base64"
            self.pictures[attributes["alt"]] = texts_of(base64.b64decode(content, validate=True))

    def handle_data(self, data):
        self.text += data


class PicturesTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = scratch = class_scratch(cls)
        rows = "".join(f"{i % 5 / 4},{i // 5 / 4},{i / 50}\n" for i in range(25))
        scratch.write("seen.csv", f'x,t,"{COLUMN}"\n{rows}')
        scratch.train(INVERSE, "--method", "dual", "--steps", 10, name="<b>'`x`")
        scratch.train(RING, "--method", "penalty", "--steps", 1, name="ring")
        cls.inverse = "<b>'`x`.run"

    def test_the_report_shows_the_whole_run_and_keeps_text_as_text(self):
        report = Report(self.scratch.read(f"{self.inverse}/report.html"))
        prediction = f'seen: prediction against "{COLUMN}"'
        for title in ["u", "exact: error", prediction, "seen: misfit", "heat: residual", "start: residual",
                      "ends: residual", "positive: violation", "Multipliers", "Unknown k"]:  # fmt: skip
            self.assertIn(title, report.pictures)
        self.assertIn("heat", report.pictures["Terms: rms in their own units"])
        self.assertTrue(any("`touch oops` <script>" in text for text in report.pictures[prediction]))
        for text in [INVERSE, "<b>'`x`.pde", "stopped after 10 steps"]:
            self.assertIn(text, report.text)
        self.assertFalse(report.tags & {"script", "link", "iframe"})
        self.assertFalse(list(self.scratch.folder.rglob("oops")))

    def test_plot_writes_the_same_report_from_the_folder(self):
        path = self.scratch.folder / self.inverse / "report.html"
        written_by_run = Report(path.read_text())
        path.unlink()
        self.assertIn("report.html", self.scratch.pdec("plot", self.inverse).stdout)
        written_by_plot = Report(path.read_text())
        self.assertEqual(written_by_plot.pictures, written_by_run.pictures)
        self.assertEqual(written_by_plot.text, written_by_run.text)

    def test_png_and_svg(self):
        self.scratch.pdec("plot", self.inverse, "u", "u_x", "-o", "`touch oops` |'a\".PNG")
        picture = (self.scratch.folder / "`touch oops` |'a\".PNG").read_bytes()
        self.assertEqual(picture[:4], b"\x89PNG")
        self.assertEqual(struct.unpack(">II", picture[16:24]), (1440, 540))
        self.assertFalse((self.scratch.folder / "oops").exists())
        self.scratch.pdec("plot", self.inverse, "293.15 + 1e-4*x*t", "--at", "t=0.5", "-o", "slice.svg")
        texts = texts_of(self.scratch.read("slice.svg"))
        self.assertIn("293.15 + 1e-4*x*t at t = 0.5", texts)
        self.assertIn("293.15004", texts)

    def test_a_map_in_the_terminal_respects_the_hole(self):
        rows = [line[11:] for line in self.scratch.pdec("plot", "ring.run", "x + 0*u + y/1e9").stdout.splitlines()[1:-1]]
        self.assertRegex(rows[0], r"^\.+:+-+=+\++\*+#+%+@+$")
        self.assertRegex(rows[len(rows) // 2], r"^[^ ]{10,12} {21,23}[^ ]{10,12}$")

    def test_a_curve_in_the_terminal(self):
        text = self.scratch.pdec("plot", self.inverse, "--at", "t=1").stdout
        self.assertIn("u at t = 1", text)
        self.assertGreater(text.count("*"), 50)

    def test_mistakes_are_named(self):
        for arguments, status, message in [
            (["-o", "u.jpg"], 2, "end its name in .png or .svg"),
            (["k", "-o", "k.png"], 1, "nothing to plot"),
            (["-o", "no/folder.png"], 1, "cannot write no/folder.png"),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.scratch.pdec("plot", self.inverse, *arguments, status=status).stderr)


class OtherPicturesTest(ProgramTest):
    def test_places(self):
        self.check(RING, "--plot", "places.svg")
        self.assertLessEqual({"inside", "rim", "x", "y"}, set(texts_of(self.read("places.svg"))))

    def test_without_gnuplot_training_succeeds_and_says_what_is_missing(self):
        self.write("ring.pde", RING)
        bare = {"PATH": str(self.folder)}
        result = self.pdec("run", "ring.pde", "--method", "penalty", "--steps", 1, env=bare)
        self.assertIn("gnuplot is not installed", result.stderr)
        report = Report(self.read("ring.run/report.html"))
        self.assertEqual(report.pictures, {})
        self.assertIn("gnuplot is not installed", report.text)
        self.assertIn("gnuplot-nox", self.pdec("plot", "ring.run", "-o", "u.png", env=bare, status=1).stderr)
        self.assertFalse((self.folder / "u.png").exists())

"""`pdec repl` in a pseudo-terminal: keys, history and signals."""

import os
import pty
import re
import select
import signal
import termios
import unittest

from support import PDEC, ProgramTest

DECAY = "const decay_rate = 1\ntime t in [0, 1]\nnetwork y(t)\nequation y_t = -decay_rate*y\ninitial y = 1\n"
UP, CTRL_C, CTRL_D = "\x1b[A", "\x03", "\x04"
PATIENCE = 60


class Terminal(ProgramTest):
    def start(self):
        self.write("decay.pde", DECAY)
        self.process, self.terminal = pty.fork()
        if self.process == 0:
            os.chdir(self.folder)
            termios.tcsetwinsize(0, (24, 100))
            settings = {"HOME": str(self.folder), "TERM": "xterm", "OMP_NUM_THREADS": "1", "LC_ALL": "C"}
            os.execve(PDEC, [PDEC, "repl", "decay.pde"], {**os.environ, **settings})
        self.addCleanup(os.close, self.terminal)
        self.expect("", "pdec> ")

    def expect(self, keys, pattern):
        """Types the keys, and gives the match in what follows."""
        os.write(self.terminal, keys.encode())
        screen = b""
        while not (match := re.search(pattern, screen.decode(errors="replace").replace("\r", ""), re.DOTALL)):
            self.assertTrue(select.select([self.terminal], [], [], PATIENCE)[0], f"no {pattern!r} in {screen!r}")
            screen += os.read(self.terminal, 65536)
        return match

    def answer(self, keys):
        """The last line before the next prompt."""
        return self.expect(keys + "\r", r"([^\n]*)\npdec> $")[1]

    def finish(self):
        """The exit status, once the terminal has been read to its end."""
        try:
            while select.select([self.terminal], [], [], PATIENCE)[0] and os.read(self.terminal, 65536):
                pass
            os.kill(self.process, signal.SIGKILL)
        except OSError:
            pass
        return os.waitstatus_to_exitcode(os.waitpid(self.process, 0)[1])

    def leave(self):
        os.write(self.terminal, CTRL_D.encode())
        self.assertEqual(self.finish(), 0)

    def test_ctrl_c_stops_training_and_keeps_the_weights(self):
        self.start()
        self.expect("train penalty(steps = 1e9)\r", r"step \d+")
        self.expect(CTRL_C, r"interrupted after \d+ step.*pdec> $")
        value = float(self.answer("y(1)"))
        self.expect("y(0.5, \r", r"\.\.\.> $")
        self.expect("half a line" + CTRL_C, r"\npdec> $")
        self.expect("y(\r\r", r"error.*pdec> ")
        self.assertEqual(float(self.expect("y(1)\r", r"\n(-?[0-9.e-]+)\npdec> $")[1]), value)
        self.leave()

    def test_termination_ends_it_even_in_training(self):
        self.start()
        self.expect("train penalty(steps = 1e9)\r", r"step \d+")
        os.kill(self.process, signal.SIGTERM)
        self.assertEqual(self.finish(), -signal.SIGTERM)

    def test_completion(self):
        self.start()
        self.assertEqual(self.answer("3*dec\t + sq\t4)"), "5")
        self.answer("const θ_1 = 7, θ_2 = 8")
        self.expect("θ\t\t", r"θ_1 +θ_2")
        self.assertEqual(self.answer("2"), "8")
        self.assertEqual(self.answer("sa\tdec\t"), "wrote decay.pde")
        self.leave()

    def test_history_outlasts_the_session(self):
        self.start()
        self.assertEqual(self.answer("6*7"), "42")
        self.assertEqual(self.answer(UP + " + 1"), "43")
        self.leave()
        self.start()
        self.assertEqual(self.answer(UP + UP), "42")
        self.leave()

    def test_edit_offers_the_statement(self):
        self.start()
        self.expect("edit decay_rate\r", r"with const decay_rate = 1$")
        self.assertEqual(self.answer("5"), "replaced: const decay_rate = 1")
        self.assertEqual(self.answer("decay_rate"), "15")
        self.leave()


if __name__ == "__main__":
    unittest.main()

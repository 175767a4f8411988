"""Problems on which a plain least-squares descent settles on a wrong answer."""

from support import ProgramTest, hide_gnuplot


def setUpModule():
    hide_gnuplot()


class Traps(ProgramTest):
    def assert_solved(self, text, steps, error):
        reference = self.train(text, "--steps", steps)["references"][0]
        self.assertLess(reference["relative_l2"], error)

    def test_an_energy_does_not_fit_the_error_of_its_quadrature(self):
        self.assert_solved(
            """space x in [0, 1], y in [0, 1]  network u(x, y)
            minimize dot(grad(u), grad(u))/2 - 2*pi^2*sin(pi*x)*sin(pi*y)*u  boundary u = 0
            reference u = sin(pi*x)*sin(pi*y)""",
            100,
            1e-3,
        )

    def test_a_soap_film_stays_in_its_valley(self):
        self.assert_solved(
            """space x in [-1, 1]  network y(x)  minimize y*sqrt(1 + y_x^2)  boundary y = 2*cosh(0.5)
            reference y = 2*cosh(x/2)""",
            60,
            1e-4,
        )

    def test_a_population_outgrows_its_first_scale(self):
        self.assert_solved(
            """time t in [0, 30]  network N(t)  equation N_t = 0.5*N*(1 - N/1e6)  initial N = 1000
            reference N = 1e6/(1 + 999*exp(-0.5*t))""",
            520,
            1e-5,
        )

    def test_a_far_condition_is_not_met_by_a_local_bend(self):
        self.assert_solved(
            """space s in [0, 12]  network f(s)  equation f_sss + f*f_ss/2 = 0
            boundary [f(0), f_s(0)] = 0  boundary f_s(12) = 1  reference f_ss(0) = 0.3320573362""",
            450,
            1e-5,
        )

    def test_a_growth_does_not_collapse(self):
        self.assert_solved("time t in [0, 12]  network u(t)  equation u_t = u  initial u = 1  reference u = exp(t)", 520, 1e-3)

    def test_a_transient_of_a_ten_thousandth_of_the_time_is_found(self):
        summary = self.train(
            """time t in [0, 10]  network [a, b](t)  equation [a_t, b_t] = [-a, 1000*(a - b)]  initial [a, b] = [1, 0]
            reference b = 1000/999*(exp(-t) - exp(-1000*t))""",
            "--steps",
            400,
        )
        self.assertLess(summary["references"][0]["relative_l2"], 2e-5)
        self.assertLess(summary["estimated_error"]["b"], 2e-5)

    def test_a_stiff_coupling_does_not_drown_an_output_in_its_scale(self):
        """Robertson's reactions. The value is from the classical Runge-Kutta method with 200,000 steps."""
        self.assert_solved(
            """time t in [0, 10]  network [a, b, c](t)  initial [a, b, c] = [1, 0, 0]
            equation [a_t, b_t, c_t] = [1e4*b*c - 0.04*a, 0.04*a - 1e4*b*c - 3e7*b^2, 3e7*b^2]
            reference a(10) = 0.8413699238""",
            520,
            1e-4,
        )

"""A report follows what the program has printed, whichever buffer that went through."""
import re

from support import HEADER, Case, build

IN_ORDER = ["one", HEADER, "two", HEADER, "three", HEADER]


class Order(Case):
    def landmarks(self, *words, **options):
        self.call("sh", "-c", 'exec "$@" >log', "sh", *words, **options)
        return re.findall(rf"(?m)^(?:one$|two$|three$|{HEADER})", self.read("log"))

    def test_reports_follow_an_unsynchronized_cout(self):
        program = build("own_buffer.cpp", compiler="g++")
        self.assertEqual(self.landmarks(program), IN_ORDER)
        self.assertEqual(self.landmarks(program, env={"WIDE": "1"}), IN_ORDER)

    def test_reports_follow_fortrans_standard_unit(self):
        self.assertEqual(self.landmarks(build("own_buffer.f90", compiler="gfortran")), IN_ORDER)

    def test_a_fortran_error_inside_a_write_still_ends_the_program(self):
        found = self.landmarks(build("own_buffer.f90", compiler="gfortran"), "fail", status=2)
        self.assertCountEqual(found, IN_ORDER)

"""What a test of an awkward delivery can expect of it. Each expectation is a function of the loaded job."""

import contextlib
import re
import shlex
import unittest

from comparison import EDGE_PIXELS, Allowance, Values, assert_shows
from program import Job


def shows(raster, values=Values.LEVELS, *, layer=None, crs=None, shift_m=0.0, rim_pixels=EDGE_PIXELS):
    """A layer, by default the only theme, is this raster and no more when it is exported in `crs`."""

    def check(job):
        export = job.export(layer or job.only_theme()["name"], crs)
        assert_shows(export, raster, values, Allowance(shift_m, rim_pixels))

    return check


def heights(raster, **options):
    return shows(raster, Values.HEIGHTS, **options)


def stretched(raster, **options):
    return shows(raster, Values.STRETCHED, **options)


def vintages(*patterns):
    """The only theme's vintages, oldest first, match these regular expressions."""

    def check(job):
        found = sorted(vintage["vintage"] for vintage in job.only_theme()["vintages"])
        matches = len(found) == len(patterns) and all(map(re.fullmatch, patterns, found))
        assert matches, f"the vintages are {found}, for {list(patterns)}"

    return check


def kind(*allowed):
    def check(job):
        found = job.only_theme()["kind"]
        assert found in allowed, f"the kind is {found}, for {' or '.join(allowed)}"

    return check


def scenes(count):
    def check(job):
        found = sum(vintage["scenes"] for theme in job.themes() for vintage in theme["vintages"])
        assert found == count, f"there are {found} scenes, for {count}"

    return check


class Delivery(unittest.TestCase):
    """A test writes its files into `self.folder`, then calls one of the `expect` methods.

    A load is written as the arguments of `terra load`, run in that folder.
    """

    def setUp(self):
        self.job = Job()
        self.folder = self.job.folder
        self.addCleanup(self.job.remove)

    def expect(self, *checks, loads=(".",), or_asks_for=None, then=()):
        """The loads succeed and pass the checks.

        Where the evidence leaves room for doubt, `or_asks_for` is the flag and value that settle it. Terra may then
        refuse, naming that flag, and the same loads with it must pass. `then` replaces those where each needs its own.
        """
        with self.kept_on_failure():
            refusal = self.first_refusal(loads)
            if refusal and or_asks_for:
                refusal = self.follow_advice(refusal, or_asks_for, then or [f"{load} {or_asks_for}" for load in loads])
            assert not refusal, f"refused: {refusal.cause}"
            for check in checks:
                check(self.job)

    def expect_refusal(self, naming, *, load="."):
        """Nothing could load this rightly. The message matches a regular expression."""
        with self.kept_on_failure():
            refusal = self.first_refusal([load])
            assert refusal, "it is loaded, and should be refused"
            assert re.search(naming, refusal.cause), f"the refusal does not name {naming}: {refusal.cause}"

    def expect_or_refusal(self, *checks, naming, load="."):
        """It loads and passes the checks, or is refused with a message that matches a regular expression."""
        with self.kept_on_failure():
            if refusal := self.first_refusal([load]):
                assert re.search(naming, refusal.cause), f"the refusal does not name {naming}: {refusal.cause}"
                return
            for check in checks:
                check(self.job)

    def expect_loaded_or_named(self, check, naming):
        """All of it loads and passes the check, or the load names what it left out."""
        with self.kept_on_failure():
            if not re.search(naming, self.job.load(".").said):
                check(self.job)

    def first_refusal(self, loads):
        results = (self.job.load(*shlex.split(load)) for load in loads)
        return next((result for result in results if result.refused), None)

    def follow_advice(self, refusal, remedy, loads):
        flag = remedy.split()[0]
        assert flag in refusal.cause, f"the refusal does not name {flag}: {refusal.cause}"
        self.job.empty_warehouse()
        return self.first_refusal(loads)

    @contextlib.contextmanager
    def kept_on_failure(self):
        try:
            yield
        except AssertionError:
            self.job.keep(self.id().split(".")[-1].removeprefix("test_"))
            raise

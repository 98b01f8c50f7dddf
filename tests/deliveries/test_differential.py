"""Terra shows a random file as GDAL reads it, or refuses it with a cause.

TERRA_SEED and TERRA_FILES choose the files, and TERRA_FILE=N runs only the Nth. A file depends on nothing but the seed
and its number. differences.py lists where Terra is meant to differ.
"""

import collections
import os
import random
import shutil
import sys
import unittest

import gdal_reading
from comparison import EDGE_PIXELS, Allowance, assert_shows
from differences import Difference
from program import Job
from random_files import FORMATS, Unwritable, write_sample
from rasters import pack

SEED = int(os.environ.get("TERRA_SEED", "1"))
FILE_COUNT = int(os.environ.get("TERRA_FILES", "150"))
NUMBERS = [int(os.environ["TERRA_FILE"])] if "TERRA_FILE" in os.environ else range(FILE_COUNT)

# Every file is one that GDAL reads whole, so few may be refused, and never all that share a trait.
MAX_REFUSED_SHARE = 0.06
MIN_FILES_TO_JUDGE_A_TRAIT = 3
MAX_DRAWS = 200
REALISATION_M = 2.5
COLLAR_RIM_PIXELS = 4


def draw(dice, folder):
    """A sample and GDAL's reading of it. Choices that the format cannot hold are drawn again."""
    (file_format,) = dice.choices(FORMATS, [file_format.weight for file_format in FORMATS])
    for _ in range(MAX_DRAWS):
        try:
            sample = write_sample(dice, folder, file_format)
            return sample, gdal_reading.read(sample)
        # GDAL raises RuntimeError for what a driver does not support.
        except (Unwritable, gdal_reading.NotKept, RuntimeError) as error:
            last_error = error
            shutil.rmtree(folder)
            folder.mkdir()
    raise AssertionError(f"GDAL cannot write and read back {file_format.driver}: {last_error!r}")


def assert_agrees(job, sample, reading):
    differences = sample.contents.differences
    values = sample.contents.values
    rim_pixels = COLLAR_RIM_PIXELS if Difference.UNTAGGED_COLLAR in differences else EDGE_PIXELS
    theme = job.only_theme()["name"]
    if Difference.REALISATION in differences:
        assert_shows(job.export(theme, sample.site.crs), reading, values, Allowance(0, rim_pixels))
        assert_shows(job.export(theme), reading, values, Allowance(REALISATION_M, rim_pixels))
    else:
        assert_shows(job.export(theme), reading, values, Allowance(0, rim_pixels))


class Differential(unittest.TestCase):
    def setUp(self):
        self.refusals = []
        self.drawn = collections.Counter()
        self.refused = collections.Counter()

    def test_terra_agrees_with_gdal_or_refuses(self):
        for number in NUMBERS:
            job = Job()
            try:
                with self.subTest(f"TERRA_SEED={SEED} TERRA_FILE={number}"):
                    self.try_file(job, number)
            finally:
                job.remove()
        print(f"\n{len(self.refusals)} of {len(NUMBERS)} files refused", *self.refusals, sep="\n", file=sys.stderr)
        self.assertLessEqual(len(self.refusals), MAX_REFUSED_SHARE * len(NUMBERS), "too many files are refused")
        always = [trait for trait, count in self.refused.items() if count == self.drawn[trait]]
        always = [trait for trait in always if self.drawn[trait] >= MIN_FILES_TO_JUDGE_A_TRAIT]
        self.assertFalse(always, "every file with one of these traits is refused")

    def try_file(self, job, number):
        dice = random.Random(f"{SEED}/{number}")
        sample, reading = draw(dice, job.folder)
        if dice.random() < 0.1:
            pack(job.folder, "order.zip")
            sample.traits.append("zip")
        description = ", ".join(sample.traits)
        self.drawn.update(sample.traits)
        try:
            load = job.load(".")
            if load.refused:
                assert sample.path.name in load.cause, f"the refusal does not name the file: {load.cause}"
                self.refusals.append(f"Refused file {number} ({description}): {load.cause}")
                self.refused.update(sample.traits)
                job.keep(f"seed-{SEED}-file-{number}")
            else:
                assert_agrees(job, sample, reading)
        except AssertionError as error:
            job.keep(f"seed-{SEED}-file-{number}")
            raise AssertionError(f"{error} ({description})") from None

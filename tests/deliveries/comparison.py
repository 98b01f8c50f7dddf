"""Holds an export against the raster that it should show: position, then transparency, then colour or height.

The export is sampled at the right raster's own pixels, through PROJ. So every distance here is in those pixels.
"""

import enum
from dataclasses import dataclass

import numpy as np
from osgeo import osr

from rasters import Raster, system

# Half a pixel is the classic fault, so the limit is well below that.
MAX_SHIFT_PIXELS = 0.3
# Resampling twice moves the edge of the data by up to this much.
EDGE_PIXELS = 2
# The clear border in which nothing may be drawn.
BORDER_PIXELS = 6
# Both pictures are blurred this far, because tiles are resampled and stored as JPEG.
BLUR_PIXELS = 2
MAX_MEAN_LEVELS = 4.5
MAX_LOCAL_LEVELS = 40
MAX_EDGE_LEVELS = 20
# A stretched photo must use at least this much of the 255 levels.
MIN_CONTRAST_LEVELS = 60
# Heights are stored to the centimetre. Resampling errs by a share of the relief besides.
HEIGHT_STEP_M = 0.01
MAX_MEAN_RELIEF_SHARE = 0.002
MAX_LOCAL_RELIEF_SHARE = 0.02


class Values(enum.Enum):
    LEVELS = "8-bit levels, shown as they are"
    STRETCHED = "brightness, shown through one rising curve for all bands"
    HEIGHTS = "metres"


@dataclass(frozen=True)
class Allowance:
    # How far the whole scene may lie from where PROJ puts it.
    shift_m: float = 0.0
    # How much of the picture may go with the fill beside it.
    rim_pixels: int = EDGE_PIXELS


def assert_shows(export, right, values, allowance):
    is_relief = len(export.pixels) == 1
    assert is_relief == (values is Values.HEIGHTS), f"it is loaded as {'heights' if is_relief else 'a picture'}"
    right = with_border(right)
    sampler = Sampler(export, right)
    shift = find_shift(sampler, right, allowance.shift_m)
    shown = sampler.sample(shift)
    distance = np.hypot(*shift)
    limit = MAX_SHIFT_PIXELS + allowance.shift_m / sampler.pixel_m
    likeness = correlation(shown, right)
    # A shift means nothing between pictures that are not alike.
    assert distance <= limit or likeness < 0.8, (
        f"position: it lies {distance:.2f} pixels ({distance * sampler.pixel_m:.2f} m) from its place"
    )
    if distance > limit:
        shown = sampler.sample((0, 0))
    assert_same_transparency(shown, right, allowance.rim_pixels)
    if values is Values.HEIGHTS:
        assert_same_heights(shown, right)
    else:
        assert_same_colours(shown, stretched_like(shown, right) if values is Values.STRETCHED else right)
    assert distance <= limit, f"position: it is not like the picture at its place (correlation {likeness:.2f})"


def with_border(raster):
    pixels = np.pad(raster.filled(0).pixels, [(0, 0), (BORDER_PIXELS,) * 2, (BORDER_PIXELS,) * 2])
    return Raster(pixels, raster.place.moved(-BORDER_PIXELS, -BORDER_PIXELS), np.pad(raster.mask, BORDER_PIXELS))


def bilinear(bands, rows, columns):
    """The bands' values between their pixels, where (0, 0) is the first pixel's centre. Zero beyond them."""
    padded = np.pad(bands, [(0, 0), (1, 2), (1, 2)])
    top, down = np.divmod((rows + 1).clip(0, bands.shape[1] + 1), 1)
    left, across = np.divmod((columns + 1).clip(0, bands.shape[2] + 1), 1)
    top = top.astype(int)
    left = left.astype(int)
    upper = padded[:, top, left] * (1 - across) + padded[:, top, left + 1] * across
    lower = padded[:, top + 1, left] * (1 - across) + padded[:, top + 1, left + 1] * across
    return upper * (1 - down) + lower * down


class Sampler:
    """Reads an export at the pixels of another raster."""

    # PROJ is asked about a lattice of points this many pixels apart, which reaches as far again beyond the raster.
    STEP = 16

    def __init__(self, export, raster):
        self.export = export
        self.raster = raster
        self.reach = self.STEP * 4
        rows, columns = np.mgrid[
            -self.reach : raster.shape[0] + self.reach : self.STEP,
            -self.reach : raster.shape[1] + self.reach : self.STEP,
        ]
        points = np.stack(raster.place.point(columns + 0.5, rows + 0.5), -1).reshape(-1, 2)
        target = system(export.place.crs)
        transformation = osr.CoordinateTransformation(system(raster.place.crs), target)
        x, y, _ = np.array(transformation.TransformPoints(points.tolist())).T.reshape(3, *rows.shape)
        left, width, _, top, _, height = export.place.geotransform
        self.lattice = np.array([(y - top) / height - 0.5, (x - left) / width - 0.5])
        metres = 111_000 if target.IsGeographic() else target.GetLinearUnits()
        self.pixel_m = np.hypot(x[1, 0] - x[0, 0], y[1, 0] - y[0, 0]) * metres / self.STEP
        middle = self.lattice.mean(axis=(1, 2)) - np.array(export.shape) / 2
        self.distance_m = np.hypot(*middle) * width * metres

    def sample(self, shift):
        rows, columns = np.indices(self.raster.shape) + np.reshape(shift, (2, 1, 1)) + self.reach
        at = bilinear(self.lattice, rows / self.STEP, columns / self.STEP)
        opacity = bilinear(self.export.mask[None].astype("f8"), *at)[0]
        pixels = bilinear(self.export.filled(0).pixels, *at) / opacity.clip(1e-9)
        return Raster(pixels, self.raster.place, opacity > 0.5)


def box_sum(array, radius):
    for axis in (-2, -1):
        array = sum(np.roll(array, step, axis) for step in range(-radius, radius + 1))
    return array


def grown(mask, radius):
    return box_sum(mask.astype(int), radius) > 0


def blurred(raster, mask, radius=BLUR_PIXELS):
    return box_sum(np.where(mask, raster.pixels, 0), radius) / box_sum(mask.astype(int), radius).clip(1)


def softened(raster, mask):
    """Blurred twice, which leaves no trace of how a sharp line was resampled."""
    return blurred(raster.holding(blurred(raster, mask)), mask)


def common_ground(shown, right):
    """Where both have data, away from its edge."""
    return ~grown(~(shown.mask & right.mask), EDGE_PIXELS)


def detail(raster, mask):
    """Local contrast in brightness or height, with a deviation of one."""
    fine = (blurred(raster, mask, 1) - blurred(raster, mask, 5)).mean(axis=0)
    return np.where(mask, fine / max(fine[mask].std(), 1e-9), 0)


def correlation(shown, right):
    common = common_ground(shown, right)
    return (detail(shown, common) * detail(right, common))[common].mean() if common.any() else 0


def find_shift(sampler, right, expected_m):
    """The rows and columns by which the export lies from its place."""
    shown = sampler.sample((0, 0))
    common = common_ground(shown, right)
    assert common.sum() > 100, f"position: nothing is drawn at its place; the layer is {sampler.distance_m:.0f} m away"
    shift = np.zeros(2)
    if expected_m or correlation(shown, right) < 0.8:
        spectrum = np.fft.rfft2(detail(shown, common)) * np.fft.rfft2(detail(right, common)).conj()
        peak = np.unravel_index(np.fft.irfft2(spectrum, right.shape).argmax(), right.shape)
        half = np.array(right.shape) // 2
        shift += (peak + half) % right.shape - half
    # Lucas and Kanade's steps find the fraction of a pixel.
    for _ in range(3):
        shown = sampler.sample(shift)
        common = common_ground(shown, right)
        inner = ~grown(~common, 1)
        if inner.sum() < 100:
            break
        wanted = detail(right, common)
        slopes = np.stack([slope[inner] for slope in np.gradient(wanted)], -1)
        shift += np.linalg.lstsq(slopes, (wanted - detail(shown, common))[inner], rcond=None)[0].clip(-1, 1)
    return shift


def where(mask):
    row, column = np.argwhere(mask)[mask.sum() // 2] - BORDER_PIXELS
    return f"{mask.sum()} pixels, as at column {column}, row {row}"


def assert_same_transparency(shown, right, rim_pixels):
    lost = ~shown.mask & ~grown(~right.mask, rim_pixels)
    assert not lost.any(), f"transparency: ground is missing in {where(lost)}"
    extra = shown.mask & ~grown(right.mask, EDGE_PIXELS)
    assert not extra.any(), f"transparency: fill is drawn in {where(extra)}"


def assert_same_heights(shown, right):
    common = common_ground(shown, right)
    errors = (softened(shown, common) - softened(right, common))[0, common]
    wanted = right.pixels[0, common]
    found = shown.pixels[0, common]
    relief = np.ptp(wanted)
    message = f"height: {found.min():.2f} to {found.max():.2f} m, for {wanted.min():.2f} to {wanted.max():.2f} m"
    assert abs(errors.mean()) <= HEIGHT_STEP_M + MAX_MEAN_RELIEF_SHARE * relief, message
    assert abs(errors).max() <= 2 * HEIGHT_STEP_M + MAX_LOCAL_RELIEF_SHARE * relief, message
    # Fill that is blended into the edge makes a wall or a ditch there.
    edge = shown.pixels[0, shown.mask]
    ground = right.pixels[0, right.mask]
    is_within = ground.min() - 0.1 * relief <= edge.min() and edge.max() <= ground.max() + 0.1 * relief
    assert is_within, f"height: its edge runs from {edge.min():.2f} to {edge.max():.2f} m"


def stretched_like(shown, right):
    """The right picture through the one rising curve that gives it the histogram of what is shown."""
    common = common_ground(shown, right)
    steps = np.linspace(0, 100, 41)
    levels = np.percentile(blurred(shown, common, 1)[:, common], steps)
    contrast = levels[-2] - levels[1]
    assert contrast >= MIN_CONTRAST_LEVELS, f"colour: it has only levels {levels[1]:.0f} to {levels[-2]:.0f}"
    return right.holding(np.interp(right.pixels, np.percentile(blurred(right, common, 1)[:, common], steps), levels))


def assert_same_colours(shown, right):
    common = common_ground(shown, right)
    found = softened(shown, common)
    wanted = np.broadcast_to(softened(right, common), found.shape)
    # Beside the edge, the blur would take in only one side of a sharp line.
    errors = abs(found - wanted) * ~grown(~common, BLUR_PIXELS)
    row, column = np.unravel_index(errors.max(axis=0).argmax(), right.shape)
    mean_error = errors[:, common].mean(axis=1).max()
    assert mean_error <= MAX_MEAN_LEVELS and errors.max() <= MAX_LOCAL_LEVELS, (
        f"colour: {mean_error:.1f} levels off on average; at column {column - BORDER_PIXELS}, "
        f"row {row - BORDER_PIXELS} it is {found[:, row, column].round()}, for {wanted[:, row, column].round()}"
    )
    # Fill that is blended into the edge makes a dark or light line there.
    edge = shown.mask & grown(~shown.mask, 1) & grown(right.mask, EDGE_PIXELS)
    extended = np.where(right.mask, right.pixels, blurred(right, right.mask, EDGE_PIXELS))
    tint = (shown.pixels - extended)[:, edge].mean()
    assert abs(tint) <= MAX_EDGE_LEVELS, f"colour: its edge is {tint:+.0f} levels off, so it has a rim of fill"

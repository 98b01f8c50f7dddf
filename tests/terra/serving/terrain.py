"""Decodes Terrarium tiles."""

import numpy as np
from PIL import Image


def metres(path):
    red, green, blue = np.asarray(Image.open(path).convert("RGB")).astype(float).transpose(2, 0, 1)
    return (red * 256 + green + blue / 256 - 32768).tolist()

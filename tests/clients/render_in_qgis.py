"""Draws a running server's WMTS, WMS and XYZ layers in headless QGIS, for a person to look at.

usage: /usr/bin/python3 tests/clients/render_in_qgis.py URL THEME OUT_FOLDER

It needs Debian's python3-qgis, so scripts/test does not run it. CONTRIBUTING.md says when to.
"""

import json
import os
import sys
import urllib.request
from pathlib import Path
from urllib.parse import quote

from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsMapRendererParallelJob,
    QgsMapSettings,
    QgsProject,
    QgsRasterLayer,
    QgsRectangle,
)
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtGui import QColor


def read(url: str) -> dict:
    with urllib.request.urlopen(url) as reply:
        return json.load(reply)


def sources(url: str, theme: str) -> dict[str, str]:
    found = {"xyz": f"type=xyz&url={quote(f'{url}/xyz/{theme}/{{z}}/{{x}}/{{y}}')}&zmax=22"}
    for crs in ["EPSG:3857", "EPSG:4326"]:
        found[f"wms-{crs[5:]}"] = f"url={url}/wms&layers={theme}&styles=&format=image/png&crs={crs}"
    for tile_set in read(f"{url}/ogc/collections/{theme}/map/tiles")["tilesets"]:
        name = tile_set["title"].split()[-1]
        code = tile_set["crs"].split("/")[-1]
        found[f"wmts-{name}"] = (
            f"url={url}/wmts/WMTSCapabilities.xml&layers={theme}&styles=default&format=image/jpgpng"
            f"&tileMatrixSet={name}&crs=EPSG:{code}"
        )
    return found


def draw(source: str, bounds: list[float], out: Path) -> None:
    layer = QgsRasterLayer(source, out.stem, "wms")
    if not layer.isValid():
        sys.exit(f"{out.stem}: {layer.error().summary()}")
    degrees = QgsCoordinateReferenceSystem("EPSG:4326")
    mercator = QgsCoordinateReferenceSystem("EPSG:3857")
    to_mercator = QgsCoordinateTransform(degrees, mercator, QgsProject.instance())
    extent = to_mercator.transformBoundingBox(QgsRectangle(*bounds))
    extent.scale(1.1)
    settings = QgsMapSettings()
    settings.setDestinationCrs(mercator)
    settings.setLayers([layer])
    settings.setExtent(extent)
    settings.setOutputSize(QSize(600, 600))
    settings.setBackgroundColor(QColor("magenta"))
    job = QgsMapRendererParallelJob(settings)
    job.start()
    job.waitForFinished()
    job.renderedImage().save(str(out))
    print(out)


if __name__ == "__main__":
    url, theme, folder = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QgsApplication([], False)
    application.initQgis()
    for name, source in sources(url, theme).items():
        draw(source, read(f"{url}/api/areas?theme={theme}")["areas"][0]["bounds"], Path(folder) / f"{theme}-{name}.png")

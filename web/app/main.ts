import "./styles/base.css";
import "./styles/controls.css";
import "./styles/map.css";
import "./styles/panels.css";
import "./styles/colours.css";
import "./styles/measure.css";
import "./styles/phone.css";
import "./styles/print.css";
import "./styles/sheet.css";

import { coloursField } from "./colours/choices";
import { drawLegends } from "./colours/legend-entries";
import { followLegends } from "./colours/legends";
import { startCaption } from "./features/caption";
import { followCatalog, followVintagesInView } from "./features/catalog";
import { contoursControl, contoursField, startContours } from "./features/contours";
import { startControls } from "./features/controls";
import { downloadPanel } from "./features/download";
import { herePanel } from "./features/here";
import { layersPanel, startThemeSwitch } from "./features/layers";
import { followLink } from "./features/link";
import { measurePanel } from "./features/measure";
import { startPanels } from "./features/panels";
import { placesPanel } from "./features/places";
import { startPrintView } from "./features/print";
import { startScaleBar } from "./features/scale-bar";
import { followScenesAlone } from "./features/scenes-alone";
import { startSearch } from "./features/search";
import { sharePanel } from "./features/share";
import { startSwipe } from "./features/swipe";
import { startTimeline } from "./features/timeline";
import { startWelcome } from "./features/welcome";
import { drawBasemap } from "./map/basemap";
import { drawCoverage } from "./map/coverage";
import { drawImagery } from "./map/imagery";
import { drawNames } from "./map/names";
import { drawUtmGrid } from "./map/utm-grid";
import { announceLoading } from "./map/loading";
import { shapeFields } from "./measure/link-fields";
import { startSheet } from "./measure/sheet";

startSearch();
followCatalog(() => {
  followLink([coloursField, contoursField, ...shapeFields]);
  followVintagesInView();
  followScenesAlone();
  followLegends();

  drawBasemap();
  drawCoverage();
  drawImagery();
  drawUtmGrid();
  drawNames();
  drawLegends();
  startContours();
  announceLoading();

  startPanels({
    places: placesPanel(),
    layers: layersPanel([contoursControl()]),
    measure: measurePanel(),
    download: downloadPanel(),
    share: sharePanel(),
    here: herePanel(),
  });
  startThemeSwitch();
  startTimeline();
  startSwipe();
  startControls();
  startScaleBar();
  startCaption();
  startPrintView();
  startSheet();
  startWelcome();
});

//! Vector layers: parcels, roads and points, as one write-once file that is drawn as vector tiles and searched.

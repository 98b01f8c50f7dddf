//! A bad request gets a 400 that names the parameter.

use super::*;

const MAP: &str = "/wms?REQUEST=GetMap&LAYERS=photo&CRS=EPSG:32612&BBOX=420000,4509600,420400,4510000\
    &WIDTH=9&HEIGHT=9&FORMAT=image/png";
const WMTS: &str = "/wmts?REQUEST=GetTile&LAYER=photo&TILEMATRIXSET=WebMercatorQuad&TILEMATRIX=1&TILEROW=0&TILECOL=0";
const CUTOUT: &str = "/api/cutout?theme=photo&bbox=-112,40.7,-111.9,40.8&resolution=100";

#[test]
fn each_bad_parameter_is_named() {
    let terra = one_photo();
    let server = terra.serve(&[]);
    for good in [MAP, WMTS, CUTOUT] {
        assert_eq!(server.get(good).status, 200, "{good}");
    }
    for (start, ending, words) in [
        ("/tiles/photo/", "24/12N/1/1", "scale: "),
        ("/tiles/photo/", "10/61N/1/1", "zone: "),
        ("/tiles/photo/", "10/12N/-1/1", "x: "),
        ("/tiles/photo/", "10/12N/1/1.gif", "format: "),
        ("/xyz/photo/", "1/0/0?encoding=terrarium", "encoding: "),
        ("/tile.ashx", "?T=9&S=10&X=1&Y=1&Z=12", "T: "),
        (MAP, "&WIDTH=5001", "WIDTH: "),
        (MAP, "&height=0", "HEIGHT: "),
        (MAP, "&BBOX=NaN,0,1,1", "bbox: "),
        (MAP, "&BBOX=1,0,0,1", "BBOX: "),
        (MAP, "&BBOX=0,0,1e300,1e300", "bbox: "),
        (MAP, "&CRS=EPSG:999999", "\"InvalidCRS\""),
        (MAP, "&CRS=EPSG:5703", "\"InvalidCRS\""),
        (MAP, "&VERSION=1.1.1&SRS=nonsense", "\"InvalidSRS\""),
        (MAP, "&FORMAT=image/gif", "\"InvalidFormat\""),
        (MAP, "&LAYERS=photo,other", "\"LayerNotDefined\""),
        (MAP, "&STYLES=fancy", "\"StyleNotDefined\""),
        (MAP, "&TIME=1999", "\"InvalidDimensionValue\""),
        (MAP, "&BGCOLOR=red", "BGCOLOR: "),
        (MAP, "&REQUEST=DescribeLayer", "\"OperationNotSupported\""),
        (MAP, "&REQUEST=GetFeatureInfo&QUERY_LAYERS=photo&I=9&J=0", "\"InvalidPoint\""),
        (WMTS, "&TILEROW=2", "\"TileOutOfRange\" locator=\"TILEROW\""),
        (WMTS, "&TILECOL=-1", "\"TileOutOfRange\" locator=\"TILECOL\""),
        (WMTS, "&TILEMATRIX=99", "\"InvalidParameterValue\" locator=\"TILEMATRIX\""),
        (WMTS, "&TILEMATRIXSET=other", "locator=\"TILEMATRIXSET\""),
        (WMTS, "&TILEROW=%3Cb%3E", "locator=\"TILEROW\""),
        ("/wmts", "?REQUEST=GetTile", "\"MissingParameterValue\" locator=\"LAYER\""),
        (CUTOUT, "&resolution=0.001", "bbox: "),
        (CUTOUT, "&resolution=NaN", "resolution: "),
        (CUTOUT, "&resolution=-1", "resolution: "),
        (CUTOUT, "&bbox=-112,40.8,-111.9,40.7", "bbox: "),
        (CUTOUT, "&crs=EPSG:0", "crs: "),
        (CUTOUT, "&format=bmp", "format: "),
        ("/api/coverage", "?lon=1", "lat: "),
        ("/api/coverage", "?tolerance=-1", "tolerance: "),
        ("/api/elevation", "?lon=181&lat=0", "lon: "),
        ("/api/tiles", "?theme=photo&scale=0&bbox=-180,-80,180,84", "bbox: "),
        ("/stac/search", "?datetime=soon", "datetime: "),
        ("/stac/search", "?intersects=%7B%7D", "intersects: "),
        ("/stac/search", "?limit=0", "limit: "),
        ("/stac/search", "?sortby=datetime", "sortby: "),
    ] {
        let reply = server.get(&format!("{start}{ending}"));
        assert!(reply.status == 400 && text(&reply).contains(words), "{ending}: {} {}", reply.status, text(&reply));
    }
}

#[test]
fn no_mix_of_odd_values_fails_the_server() {
    let terra = one_photo();
    let server = terra.serve(&[]);
    let numbers = [
        "0",
        "-0",
        "1",
        "-1",
        "40.73",
        "-111.95",
        "90",
        "-90",
        "180",
        "-180",
        "84",
        "1e-300",
        "1e18",
        "4294967295",
        "420000",
        "4510000",
    ];
    let systems = ["4326", "3857", "32612", "32712", "3031", "3566", "4978"];
    // Each `#` becomes one of the numbers, and each `%` one of the systems.
    let templates = [
        "/wms?REQUEST=GetMap&LAYERS=photo&CRS=EPSG:%&BBOX=#,#,#,#&WIDTH=16&HEIGHT=16&FORMAT=image/png",
        "/wms?REQUEST=GetFeatureInfo&QUERY_LAYERS=photo&CRS=EPSG:%&BBOX=#,#,#,#&WIDTH=16&HEIGHT=16&I=1&J=1",
        "/api/cutout?theme=photo&crs=%&bbox=#,#,#,#&width=16&height=16",
        "/api/cutout/size?theme=photo&crs=%&bbox=-180,-90,180,90&resolution=#",
        "/api/coverage?bbox=#,#,#,#&tolerance=#",
        "/api/tile?theme=photo&scale=#&lon=#&lat=#",
        "/api/tile?theme=photo&scale=23&zone=12&x=#&y=#",
        "/api/tiles?theme=photo&scale=23&bbox=#,#,#,#",
        "/api/utm?lon=#&lat=#&zone=12",
        "/tiles/photo/#/12N/#/#",
        "/xyz/photo/#/#/#",
        "/stac/search?bbox=#,#,#,#",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    for template in templates.iter().cycle().take(1200) {
        let mut fill = |c: char| match c {
            '#' => random.choice(numbers).unwrap().to_owned(),
            '%' => random.choice(systems).unwrap().to_owned(),
            c => c.to_string(),
        };
        let path: String = template.chars().map(&mut fill).collect();
        assert!(matches!(server.get(&path).status, 200 | 400 | 404), "{path}");
    }
}

#[test]
fn serve_names_a_bad_option_before_it_makes_a_warehouse() {
    let terra = Terra::new();
    terra.run(&["serve", "--matrix-set", "EPSG:4326"]).exits(2).says("projected");
    terra.run(&["serve", "--public-url", "maps.example.org"]).exits(2).says("https://");
    terra.run(&["serve", "--featured", "absent.geojson"]).exits(1).says("absent.geojson");
    terra.run(&["serve", "--private"]).exits(2).says("PATH");
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    terra.run(&["serve", "--listen", &taken.local_addr().unwrap().to_string()]).exits(1).says("--listen");
    assert!(!terra.path("warehouse").exists());
}

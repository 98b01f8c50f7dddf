//! The routes give the commands' answers.

use super::*;

pub fn post(server_url: &str, path: &str, file: &std::path::Path) -> Value {
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let reply = agent.post(format!("{server_url}{path}")).send(std::fs::read(file).unwrap());
    serde_json::from_reader(reply.unwrap().into_body().as_reader()).unwrap()
}

#[test]
fn the_routes_answer_as_the_commands_do() {
    let terra = surveyed(ON_A_MERIDIAN);
    let server = terra.serve(&[]);
    let posted = |path: &str, file: &str| post(&server.url, path, &terra.path(file));
    assert_eq!(
        posted("/api/volume?theme=relief@2021&base=relief@2020", "area.geojson"),
        terra.json(&["volume", "relief@2021", "--base", "relief@2020", "--area", "area.geojson"])
    );
    assert_eq!(
        posted("/api/profile?theme=relief@2020,relief@2021", "line.geojson"),
        terra.json(&["profile", "relief@2020", "relief@2021", "--line", "line.geojson"])
    );
    assert_eq!(
        posted("/api/statistics?theme=relief", "area.geojson"),
        terra.json(&["statistics", "relief", "--area", "area.geojson"])
    );

    let ring = "-111.0013,40.699,-110.9987,40.699,-110.9987,40.701,-111.0013,40.701";
    assert_within_a_thousandth(
        &server.json(&format!("/api/volume?theme=relief&base=EDGE&area={ring}"))["net_m3"],
        CONE_M3,
    );
    let world = server.json("/api/volume?theme=relief@2020..2021&bbox=-180,-80,180,80");
    assert_within_a_thousandth(&world["net_m3"], CONE_M3);
    assert_near(&world["no_data_share"], 1.0, 1e-6);

    for (path, status, words) in [
        (format!("/api/volume?theme=relief&base=0&area={ring}&format=csv&name=-2"), 200, "\n'-2,relief,level,"),
        (format!("/api/volume?theme=relief&area={ring}"), 400, "base: give a layer"),
        ("/api/volume?theme=relief&base=0&area=0,0,1,1,1,0,0,1".to_owned(), 400, "crosses itself at 0.5"),
        ("/api/volume?theme=relief&base=0&area=0,0,1,1,1,0".to_owned(), 404, "no data there"),
        ("/api/statistics?theme=relief&area=0,0,1,1,1,0&empty=204".to_owned(), 204, ""),
        (format!("/api/profile?theme=relief&line={ring}&step=0.001"), 400, "over 50000 samples"),
        ("/api/contours?theme=relief&bbox=-112,40,-110,41&width=0".to_owned(), 400, "width"),
    ] {
        let reply = server.get(&path);
        let body = String::from_utf8_lossy(&reply.body);
        assert!(reply.status == status && body.contains(words), "{path}: {} {body}", reply.status);
    }

    let contours = |width: u32| {
        server.json(&format!("/api/contours?theme=relief&bbox=-111.002,40.698,-110.998,40.702&width={width}"))
    };
    let [near, far] = [contours(1000), contours(100)];
    assert_eq!([&near["interval"], &far["interval"]], [1.0, 10.0]);
    assert!(near["features"].as_array().unwrap().len() > 5 * far["features"].as_array().unwrap().len());
}

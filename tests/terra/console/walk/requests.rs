//! Requests to every admin route of the OpenAPI document, aimed at one project's things.
//!
//! It panics at a route, a parameter or a kind of job that it does not know. Add the new one here.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::console::intake::metadata;

const METHODS: [&str; 7] = ["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"];
/// Around the scenes of both projects.
const BBOX: &str = "-113,40,-111,41";

/// What the requests name.
#[derive(Clone)]
pub struct Targets {
    pub project: String,
    pub scene: String,
    pub delivery: String,
    pub thumbnail: String,
    pub upload: String,
    pub job: String,
    pub link: String,
    /// The caller's own, for the requests that mix those with another project's things.
    pub own_delivery: String,
}

pub struct Request {
    pub method: &'static str,
    pub path: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
    /// Its id in the document. `None` for a method or a path that is not there.
    pub operation: Option<String>,
}

impl Request {
    pub fn is_safe(&self) -> bool {
        matches!(self.method, "GET" | "HEAD" | "OPTIONS")
    }
}

pub fn all(document: &Value, targets: &Targets) -> Vec<Request> {
    let mut requests = Vec::new();
    let documented = document["paths"].as_object().unwrap().iter().filter(|(route, _)| route.starts_with("/api/admin"));
    let undocumented =
        ["/api/admin", "/api/admin/", "/api/admin/absent", "/api/admin/uploads/", "/api/admin/../themes"];
    let routes = documented.map(|(route, item)| (route.as_str(), item));
    for (route, item) in routes.chain(undocumented.map(|route| (route, &Value::Null))) {
        for method in METHODS {
            requests.extend(to_operation(route, method, &item[method.to_lowercase()], targets));
        }
    }
    let kinds = document["components"]["schemas"]["JobRequest"]["oneOf"].as_array().unwrap();
    let documented: BTreeSet<_> =
        kinds.iter().map(|it| it["allOf"][1]["properties"]["kind"]["enum"][0].to_string()).collect();
    let tried: BTreeSet<_> = jobs(targets).iter().map(|job| job["kind"].to_string()).collect();
    assert_eq!(tried, documented, "the kinds of job");
    requests
}

fn to_operation(route: &str, method: &'static str, operation: &Value, targets: &Targets) -> Vec<Request> {
    let parts = route.split('/').map(|part| match part.strip_prefix('{').and_then(|name| name.strip_suffix('}')) {
        Some(name) => path_value(name, targets),
        None => part,
    });
    let path = parts.collect::<Vec<_>>().join("/");
    let mut paths = vec![path.clone()];
    let mut headers = Vec::new();
    for parameter in operation["parameters"].as_array().into_iter().flatten() {
        let name = parameter["name"].as_str().unwrap();
        match parameter["in"].as_str().unwrap() {
            "query" => paths.extend(query_values(name, targets).iter().map(|value| format!("{path}?{name}={value}"))),
            "header" => headers.push(header(name, targets)),
            _ => {}
        }
    }
    let id = operation["operationId"].as_str();
    if matches!(id, Some("createUpload" | "appendToUpload")) {
        headers.push(("Content-Type", "application/offset+octet-stream".to_owned()));
    }

    let mut requests = Vec::new();
    for body in id.map_or_else(|| vec![String::new()], |id| bodies(id, targets)) {
        for path in &paths {
            let operation = id.map(str::to_owned);
            requests.push(Request {
                method,
                path: path.clone(),
                headers: headers.clone(),
                body: body.clone(),
                operation,
            });
        }
    }
    requests
}

fn path_value<'a>(name: &str, targets: &'a Targets) -> &'a str {
    match name {
        "id" => &targets.scene,
        "delivery" => &targets.delivery,
        "thumbnail" => &targets.thumbnail,
        "upload" => &targets.upload,
        "job" => &targets.job,
        "link" => &targets.link,
        "level" | "column" | "row" => "0",
        _ => panic!("this test has no value for the path parameter {name}"),
    }
}

fn query_values(name: &str, Targets { project, scene, .. }: &Targets) -> Vec<String> {
    let one = |value: &str| vec![value.to_owned()];
    match name {
        "theme" => vec![format!("{project}-ortho"), format!("{project}-ortho@2021")],
        "q" => vec![project.clone(), scene.clone()],
        "project" => one(project),
        "id" => one(scene),
        "bbox" => one(BBOX),
        "placed" => one("file"),
        "offset" | "limit" => one("1"),
        "dry_runs" | "wait" => one("true"),
        _ => panic!("this test has no value for the query parameter {name}"),
    }
}

fn header(name: &str, targets: &Targets) -> (&'static str, String) {
    match name {
        "Tus-Resumable" => ("Tus-Resumable", "1.0.0".to_owned()),
        "Upload-Length" => ("Upload-Length", "1".to_owned()),
        "Upload-Offset" => ("Upload-Offset", "0".to_owned()),
        "Upload-Metadata" => ("Upload-Metadata", metadata(&[("filename", "a.tif"), ("delivery", &targets.delivery)])),
        _ => panic!("this test has no value for the header {name}"),
    }
}

fn bodies(operation: &str, targets: &Targets) -> Vec<String> {
    let link = |role: &str, projects: &[&str]| json!({"name": "Client", "role": role, "projects": projects});
    let project = targets.project.as_str();
    let bodies = match operation {
        "submitJob" | "jobCommand" => jobs(targets),
        "makeLink" => vec![link("viewer", &[project]), link("uploader", &[project]), link("operator", &[])],
        "scanFit" => vec![json!({"points": [{"pixel": [0, 0], "ground": [-112, 40.7]}]})],
        "createUpload" | "appendToUpload" => vec![json!(1)],
        "session" | "signIn" | "signOut" | "ownThemes" | "ownScenes" | "history" | "links" | "revokeLink"
        | "deliveries" | "createDelivery" | "delivery" | "discardDelivery" | "deliveryThumbnail" | "uploadOptions"
        | "uploadOffset" | "discardUpload" | "jobs" | "job" | "cancelJob" | "scanPlacement" | "scanPixels" => {
            return vec![String::new()];
        }
        _ => panic!("this test does not know the operation {operation}"),
    };
    bodies.iter().map(Value::to_string).collect()
}

/// The caller's own project is `acme`.
fn jobs(Targets { project, scene, delivery, own_delivery, .. }: &Targets) -> Vec<Value> {
    let theme = format!("{project}-ortho");
    let answer = json!({"file": "site.tif", "settings": {"theme": theme}});
    vec![
        json!({"kind": "load", "delivery": delivery, "project": "acme"}),
        json!({"kind": "load", "delivery": delivery, "project": "acme", "dry_run": true}),
        json!({"kind": "load", "delivery": own_delivery, "project": project}),
        json!({"kind": "load", "delivery": own_delivery, "project": "acme", "settings": {"theme": theme}}),
        json!({"kind": "load", "delivery": own_delivery, "project": "acme", "answers": [answer]}),
        json!({"kind": "load", "delivery": own_delivery, "project": "acme", "align": theme}),
        json!({"kind": "edit", "scenes": [scene], "top": true}),
        json!({"kind": "edit", "scenes": [scene], "settings": {"theme": "acme-ortho"}}),
        json!({"kind": "edit", "scenes": ["acme-ortho"], "settings": {"theme": theme}}),
        json!({"kind": "withdraw", "scenes": ["acme-ortho", theme]}),
        json!({"kind": "withdraw", "scenes": [format!("{theme}@{scene}")], "dry_run": true}),
        json!({"kind": "align", "scenes": [scene], "to": "acme-ortho"}),
        json!({"kind": "align", "scenes": ["acme-ortho"], "to": theme}),
        json!({"kind": "balance", "layer": theme}),
        json!({"kind": "balance", "layer": "acme-ortho", "match": theme}),
        json!({"kind": "theme", "theme": theme, "project": "acme"}),
        json!({"kind": "theme", "theme": "acme-ortho", "rename": theme}),
        json!({"kind": "overlay_import", "delivery": own_delivery, "name": "roads", "project": project}),
        json!({"kind": "overlay_access", "name": "roads", "private": false}),
        json!({"kind": "overlay_remove", "name": "roads"}),
        json!({"kind": "places_import", "delivery": own_delivery}),
        json!({"kind": "site", "layers": theme}),
        json!({"kind": "undo", "change": 2}),
        json!({"kind": "redo", "change": 2}),
    ]
}

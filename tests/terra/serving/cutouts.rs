//! Cutouts that are read a range at a time.

use super::*;

const CUTOUT: &str = "/api/cutout?theme=photo&lon=-111.9455&lat=40.735&width=300";

fn range(server: &Server, path: &str, range: &str) -> Reply {
    server.get_with(path, &[("Range", &format!("bytes={range}"))])
}

fn head(server: &Server, path: &str) -> ureq::http::HeaderMap {
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    agent.head(format!("{}{path}", server.url)).call().unwrap().headers().clone()
}

#[test]
fn ranges_from_any_server_add_up_to_the_whole_in_every_format() {
    let terra = one_photo();
    let server = terra.serve(&[]);
    let other_server = terra.serve(&[]);
    for format in ["tif", "jpg", "png", "webp", "wld"] {
        let path = format!("{CUTOUT}&format={format}");
        let whole = server.get(&path);
        let length = whole.body.len();
        assert_eq!(header(&whole, "accept-ranges"), "bytes", "{format}");
        assert!(header(&whole, "etag").starts_with('"'), "{format}");

        let headers = head(&server, &path);
        assert_eq!(headers["content-length"], length.to_string(), "{format}");
        let start = range(&server, &path, "0-9");
        let rest = range(&other_server, &path, "10-");
        assert_eq!([start.status, rest.status], [206, 206], "{format}");
        assert_eq!(header(&rest, "content-range"), format!("bytes 10-{}/{length}", length - 1));
        for name in ["etag", "content-type", "content-bbox"] {
            assert_eq!([&headers[name], &start.headers[name], &rest.headers[name]], [&whole.headers[name]; 3]);
        }
        assert!([start.body, rest.body].concat() == whole.body, "{format}");

        let past_the_end = range(&server, &path, &format!("{length}-"));
        assert_eq!(past_the_end.status, 416);
        assert_eq!(header(&past_the_end, "content-range"), format!("bytes */{length}"));
    }
}

#[test]
fn a_download_resumes_only_while_the_imagery_is_the_same() {
    let terra = one_photo();
    let server = terra.serve(&[]);
    let tag = header(&range(&server, CUTOUT, "0-99"), "etag").to_owned();
    let resume = || server.get_with(CUTOUT, &[("Range", "bytes=100-"), ("If-Range", &tag)]);
    assert_eq!(resume().status, 206);
    assert_eq!(server.get_with(CUTOUT, &[("If-None-Match", &tag)]).status, 304);

    load(&terra, "newer.tif", Scene::default(), &["--vintage", "2022"]);
    eventually(|| resume().status == 200);
    assert!(resume().body == server.get(CUTOUT).body);
}

#[test]
fn a_cutout_is_drawn_once_for_all_its_ranges() {
    let terra = one_photo();
    let server = terra.serve(&["--cache", "0"]);
    let whole = server.get(CUTOUT).body;
    head(&server, CUTOUT);

    // From here on, nothing can be drawn.
    for file in terra.warehouse_files().iter().filter(|file| file.to_str().unwrap().contains("/segments/")) {
        let length = file.metadata().unwrap().len();
        std::fs::write(file, vec![0; length as usize]).unwrap();
    }
    assert_eq!(range(&server, &format!("{CUTOUT}&height=200"), "0-99").status, 503);
    assert_eq!(range(&server, CUTOUT, "1000-1999").body, whole[1000..2000]);
}

#[test]
fn a_kept_cutout_of_a_private_theme_still_needs_its_token() {
    let terra = Terra::new();
    load(&terra, "secret.tif", Scene::default(), &["--theme", "secret", "--private"]);
    let token = terra.ok(&["token", "create", "client", "--theme", "secret"]);
    let server = terra.serve(&[]);
    let path = CUTOUT.replace("photo", "secret");
    let with_token = range(&server, &format!("{path}&token={}", token.trim()), "0-99");
    assert_eq!(with_token.status, 206);
    assert!(header(&with_token, "cache-control").starts_with("private"));
    assert_eq!(range(&server, &path, "0-99").status, 404);
}

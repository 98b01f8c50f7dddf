//! The tus protocol, and the limits on uploads.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::super::each;
use super::*;
use crate::harness::signal;

#[test]
fn a_plain_tus_client_gets_the_answers_of_the_specification() {
    let (terra, token) = with_operator();
    let server = terra.serve(&["--max-upload", "1MB"]);
    let boss = Client { server: &server, token: &token };

    let options = boss.call("OPTIONS", "uploads", Value::Null);
    assert_eq!(
        (options.status, options.header("tus-version"), options.header("tus-max-size")),
        (204, "1.0.0", "1000000")
    );
    assert_eq!(options.header("tus-extension"), "creation,creation-with-upload,termination,expiration");
    let unversioned = boss.call("POST", "uploads", Value::Null);
    assert_eq!((unversioned.status, unversioned.header("tus-version")), (412, "1.0.0"));

    // The specification's own example, which has a key with no value.
    let metadata = "filename d29ybGRfZG9taW5hdGlvbl9wbGFuLnBkZg==,is_confidential";
    let created = boss.tus("POST", "uploads", &[("Upload-Length", "10"), ("Upload-Metadata", metadata)], &[]);
    assert_eq!((created.status, created.header("tus-resumable")), (201, "1.0.0"));
    assert!(created.header("upload-expires").ends_with(" GMT"));
    let upload = created.header("location");
    let head = boss.tus("HEAD", upload, &[], &[]);
    let told = ["upload-offset", "upload-length", "upload-metadata"].map(|name| head.header(name));
    assert_eq!(told, ["0", "10", metadata]);
    assert!(head.header("cache-control").contains("no-store"));

    assert_eq!(boss.tus("PATCH", upload, &[("Upload-Offset", "0")], b"0123").status, 415);
    assert_eq!(boss.tus("PATCH", upload, &[FILE_BYTES, ("Upload-Offset", "-1")], b"0123").status, 400);
    assert_eq!(boss.append(upload, 1, b"123").status, 409);
    assert_eq!(boss.append(upload, 0, b"0123456789X").status, 413);
    let appended = boss.append(upload, 0, b"0123");
    assert_eq!((appended.status, appended.header("upload-offset")), (204, "4"));
    let delivery = created.header("terra-delivery");
    assert!(boss.call("POST", "jobs", load(delivery)).json(409)["error"].to_string().contains("has not all arrived"));

    let overridden = [FILE_BYTES, ("Upload-Offset", "4"), ("X-HTTP-Method-Override", "PATCH")];
    assert_eq!(boss.tus("POST", upload, &overridden, b"456789").header("upload-offset"), "10");
    let whole = staged_files(&terra).into_iter().find(|file| file.ends_with("world_domination_plan.pdf")).unwrap();
    assert_eq!(std::fs::read(&whole).unwrap(), b"0123456789");

    assert_eq!(boss.tus("DELETE", upload, &[], &[]).status, 204);
    let gone = boss.tus("HEAD", upload, &[], &[]);
    assert_eq!((gone.status, gone.header("upload-offset")), (404, ""));
    assert_eq!(boss.append(upload, 10, b"").status, 404);
    assert!(!whole.exists());
}

const SENT_BYTES: usize = 600_000;

/// Sends the start of the rest of a file, and leaves the connection open once the server has written that.
fn stalled_patch(terra: &Terra, client: &Client, upload: &str, file: &[u8], offset: usize) -> TcpStream {
    let address = client.server.url.trim_start_matches("http://");
    let mut stream = TcpStream::connect(address).unwrap();
    let head = format!(
        "PATCH /api/admin/{upload} HTTP/1.1\r\nHost: {address}\r\nAuthorization: Bearer {}\r\nTus-Resumable: 1.0.0\r\n\
         Content-Type: {}\r\nUpload-Offset: {offset}\r\nContent-Length: {}\r\n\r\n",
        client.token,
        FILE_BYTES.1,
        file.len() - offset
    );
    stream.write_all(&[head.as_bytes(), &file[offset..offset + SENT_BYTES]].concat()).unwrap();
    let has_grown = |part: &PathBuf| part.metadata().is_ok_and(|part| part.len() > offset as u64 + 500_000);
    eventually(|| staged_files(terra).iter().any(has_grown));
    stream
}

#[test]
fn an_upload_that_is_cut_stalled_and_restarted_gives_the_tiles_of_a_plain_load() {
    let (terra, token) = with_operator();
    let plain = Terra::new();
    Scene { width: 1000, height: 1000, ..SMALL }.photo(&plain.path("2026-06-14/ortho.tif"), ground(1));
    plain.ok(&["load", "2026-06-14", "--project", "acme"]);
    let file = std::fs::read(plain.path("2026-06-14/ortho.tif")).unwrap();

    let mut server = terra.serve(&["--timeout", "600"]);
    let boss = Client { server: &server, token: &token };
    let created = boss.announce(file.len(), &[("filename", "ortho.tif"), ("relativePath", "/2026-06-14/ortho.tif")]);
    let upload = created.header("location");
    drop(stalled_patch(&terra, &boss, upload, &file, 0));
    let after_cut = boss.offset(upload);
    assert!(after_cut > 500_000);

    let mut stale = stalled_patch(&terra, &boss, upload, &file, after_cut);
    let after_stall = boss.offset(upload);
    assert!(after_stall > after_cut + 500_000);
    let mut status_line = [0; 12];
    stale.read_exact(&mut status_line).unwrap();
    assert_eq!(&status_line, b"HTTP/1.1 409");

    let _stopped_midway = stalled_patch(&terra, &boss, upload, &file, after_stall);
    signal("TERM", &server.child.id().to_string());
    eventually(|| server.child.try_wait().unwrap().is_some());
    let server = terra.serve(&[]);
    let boss = Client { server: &server, token: &token };
    let after_stop = boss.offset(upload);
    assert!(after_stop > after_stall + 500_000);

    let _killed_midway = stalled_patch(&terra, &boss, upload, &file, after_stop);
    let delivery = format!("deliveries/{}", created.header("terra-delivery"));
    eventually(|| boss.get(&delivery).json(200)["received_bytes"] == after_stop + SENT_BYTES);
    drop(server);
    let server = terra.serve(&[]);
    let boss = Client { server: &server, token: &token };
    let after_kill = boss.offset(upload);
    assert_eq!(after_kill, after_stop + SENT_BYTES);

    assert_eq!(boss.append(upload, after_kill, &file[after_kill..]).status, 204);
    boss.run(load(created.header("terra-delivery")));
    terra.stored().assert_same(&plain.stored());
    assert_eq!(staged_files(&terra), Vec::<PathBuf>::new());
}

#[test]
fn a_bad_name_or_a_file_past_a_limit_is_refused_before_any_byte_is_sent() {
    let (terra, token) = with_operator();
    let server = terra.serve(&["--max-upload", "1kB"]);
    let boss = Client { server: &server, token: &token };
    let delivery = boss.deliver(&[("a/b.tif", &[0; 600]), ("empty.txt", b"")]);
    let announce = |length, name: &str| boss.announce(length, &[("filename", name), ("delivery", &delivery)]);

    let too_deep = "d/".repeat(40) + "x";
    let too_long = "x".repeat(256);
    for name in
        ["../x", "a/../../x", "..\\x", "/tmp/x", "", ".", "x/", "x\0", "x\n", &too_deep, &too_long, "a", "a/b.tif/c"]
    {
        assert_eq!(announce(1, name).json(400)["parameter"], "filename", "{name:?}");
    }
    assert!(announce(1001, "c.tif").json(413)["error"].to_string().contains("a file may be at most 1.0 kB"));
    assert!(announce(401, "c.tif").json(413)["error"].to_string().contains("may have 1.0 kB waiting"));
    assert_eq!(announce(1000, "a\\b.tif").status, 201, "the file that it replaces does not count");
    let listed = boss.get(&format!("deliveries/{delivery}")).json(200);
    assert_eq!((each(&listed["files"], "path"), &listed["bytes"]), (vec!["a/b.tif", "empty.txt"], &json!(1000)));

    let second = terra.serve(&[]);
    assert!(
        Client { server: &second, token: &token }.get("jobs").json(409)["error"].to_string().contains("another server")
    );
    drop(server);
    let server = terra.serve(&["--max-upload", "1000PB", "--keep-uploads", "1s"]);
    let boss = Client { server: &server, token: &token };
    assert_eq!(boss.announce(1 << 58, &[("filename", "huge.tif")]).status, 507);
    eventually(|| staged_files(&terra).is_empty());
    assert_eq!(boss.get("uploads").json(200)["deliveries"], json!([]));
}

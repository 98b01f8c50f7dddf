//! A warehouse that is not where the command was told.

use std::io::Read;
use std::process::Stdio;

use super::*;

#[test]
fn no_command_that_brings_nothing_to_store_makes_a_warehouse() {
    let terra = Terra::new();
    let mount_point = terra.path("unmounted");
    std::fs::create_dir(&mount_point).unwrap();
    for warehouse in ["mistyped", "unmounted", "unmounted/terra"] {
        for command in [
            "serve --listen 127.0.0.1:0",
            "serve --listen 127.0.0.1:0 no-such-folder",
            "load no-such-folder",
            "places import no-such-file.csv",
            "status",
            "log",
            "undo",
            "gc",
            "scrub",
            "sync backup",
            "mirror rebuild 1",
            "withdraw a.tif",
            "export photo out.tif",
            "token list",
            "token create me --operator",
        ] {
            let mut command_line = terra.command(&["--warehouse", warehouse]);
            command_line.args(command.split(' '));
            let mut child = command_line.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
            // A server that had started would never exit, but it would print.
            let has_printed = child.stdout.take().unwrap().read(&mut [0]).unwrap() > 0;
            if has_printed {
                child.kill().unwrap();
            }
            assert_eq!(child.wait().unwrap().code(), Some(1), "{command} on {warehouse}");
            assert_eq!(mount_point.read_dir().unwrap().count(), 0, "{command} on {warehouse}");
            assert_eq!(mount_point.parent().unwrap().read_dir().unwrap().count(), 1, "{command} on {warehouse}");
        }
    }
    terra.run(&["serve", "--listen", "127.0.0.1:0"]).exits(1).says("no warehouse at").says("--warehouse");
}

#[test]
fn a_log_that_cannot_be_written_stops_no_request() {
    let terra = one_photo();
    let full_disk = std::fs::File::create("/dev/full").unwrap();
    let server = Server::start(terra.command(&["serve", "--listen", "127.0.0.1:0", "--access-log"]).stderr(full_disk));
    assert_eq!(server.get(TILE).status, 200);
}

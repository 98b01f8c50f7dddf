//! What a server says of its console when it starts, and whom that lets in.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::{Command, Stdio};

use super::*;

const PUBLIC_URL: &str = "https://maps.example.org/imagery";

/// `script` gives the server a terminal.
fn serve_in_terminal(terra: &Terra) -> Server {
    let program = env!("CARGO_BIN_EXE_terra");
    let serve = format!("exec '{program}' serve --warehouse warehouse --listen 127.0.0.1:0 --public-url {PUBLIC_URL}");
    let mut script = Command::new("script");
    script.args(["--quiet", "--flush", "--command", &serve, "/dev/null"]);
    Server::start(script.current_dir(terra.path("")).stdin(Stdio::piped()))
}

#[test]
fn only_a_terminal_is_given_the_starters_link_whose_sign_in_outlasts_the_server() {
    // There is no warehouse yet.
    let terra = Terra::new();
    let first = serve_in_terminal(&terra);
    let (_, secret) = first.console_line.split_once(&format!("{PUBLIC_URL}/admin#token=")).unwrap();
    let secret = secret.to_owned();
    let browser = Caller::signed_in(&first, &secret);
    assert_eq!(browser.get(&first, SESSION).json(200)["role"], "operator");
    assert_eq!(Caller::bearing(&first.operator_token).get(&first, SESSION).status, 403);
    drop(first);

    let piped = terra.serve(&["--public-url", PUBLIC_URL]);
    assert!(piped.console_line.contains("/admin") && !piped.console_line.contains("terra_"), "{}", piped.console_line);
    assert_eq!(Caller::bearing(&secret).get(&piped, SESSION).status, 401);
    assert_eq!(browser.get(&piped, SESSION).status, 200);
    // A copy of the warehouse that is served at another address has the same files.
    assert_eq!(browser.get(&terra.serve(&[]), SESSION).status, 401);

    let boss = Caller::bearing(&token(&terra, "boss", "--operator"));
    eventually(|| boss.get(&piped, SESSION).status == 200);
    assert_eq!(each(&boss.get(&piped, LINKS).json(200)["links"], "name"), ["boss", "the server's starter"]);
    assert_eq!(boss.send(&piped, "DELETE", &format!("{LINKS}/starter"), &Value::Null).status, 204);
    assert_eq!(browser.get(&piped, SESSION).status, 401);
}

#[test]
fn a_released_operators_token_keeps_what_it_had_and_gains_no_right_to_write() {
    let (terra, old) = released_operator();
    load_project(&terra, "acme");
    // This rewrites the stored list in today's form.
    let monitor = Caller::bearing(&token(&terra, "scraper", "--monitor"));
    let old = Caller::bearing(&old);
    let server = terra.serve(&[]);
    let statuses = |caller: &Caller| ["/metrics", PRIVATE_TILE, SESSION].map(|path| caller.get(&server, path).status);
    assert_eq!(statuses(&old), [200, 200, 403]);
    assert_eq!(statuses(&monitor), [200, 404, 403]);
    terra.run(&["token", "list"]).exits(0).says("changes nothing");
}

#[test]
fn a_server_with_read_only_storage_has_no_console_and_says_why() {
    let terra = with_projects(&["acme"]);
    let boss = Caller::bearing(&token(&terra, "boss", "--operator"));
    let mirrors = ["warehouse/mirror-1", "warehouse/mirror-2", "warehouse/mirror-3"].map(|name| terra.path(name));
    let set_mode =
        |mode| mirrors.iter().for_each(|path| fs::set_permissions(path, Permissions::from_mode(mode)).unwrap());
    set_mode(0o555);
    let mut command = Command::new("setpriv");
    if mirrors[0].metadata().unwrap().uid() == 0 {
        // Root would write in spite of the mode.
        command.args(["--bounding-set=-dac_override", "--inh-caps=-all"]);
    }
    command.args([env!("CARGO_BIN_EXE_terra"), "serve", "--listen", "127.0.0.1:0", "--warehouse"]);
    let server = Server::start(command.arg(terra.path("warehouse")));
    set_mode(0o755);

    assert!(server.console_line.contains("storage is read-only"), "{}", server.console_line);
    assert_eq!(server.get(SESSION).json(401)["no_console"], true);
    assert!(boss.get(&server, SESSION).json(403).to_string().contains("storage is read-only"));
    assert_eq!(boss.get(&server, PRIVATE_TILE).status, 200);
}

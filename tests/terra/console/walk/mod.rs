//! Tries every admin route, with every method, as each of those who must change and learn nothing.

mod requests;

use self::requests::{Request, Targets};
use super::intake::{Client, id_of, load, photo};
use super::*;

/// In the name of all that the other project has.
const SECRET: &str = "zephyr";
/// These act on nothing but the caller's own sign-in and deliveries, so an uploader may use them.
const SELF_SERVICE: [&str; 3] = ["signIn", "signOut", "createDelivery"];

fn send(server: &Server, caller: &Caller, request: &Request) -> Reply {
    // The server does not read a refused request's body, so the connection cannot be used again.
    let mut caller = caller.with("Connection", "close");
    caller.0.extend(request.headers.clone());
    let mut reply = caller.send_bytes(server, request.method, &request.path, request.body.as_bytes());
    reply.headers.remove("date");
    assert_eq!(reply.header("access-control-allow-origin"), "", "{}", describe(request));
    assert!(reply.header("cache-control").contains("no-store"), "{}", describe(request));
    reply
}

fn describe(request: &Request) -> String {
    format!("{} {} {}", request.method, request.path, request.body)
}

/// Makes the other project as its own uploader would, and leaves it a delivery, an unfinished upload, a job and a link.
fn other_project(owner: &Client, [loaded, waiting]: [&[u8]; 2], own_delivery: &str) -> Targets {
    let load_of = |delivery: &str| json!({"kind": "load", "delivery": delivery, "project": SECRET});
    owner.run(load_of(&owner.deliver(&[("zephyr_2021.tif", loaded)])));
    let delivery = owner.deliver(&[("zephyr_2022.tif", waiting)]);
    let mut dry_run = load_of(&delivery);
    dry_run["dry_run"] = json!(true);
    let job = owner.run(dry_run);
    let upload = owner.announce(9, &[("filename", "zephyr.zip")]);
    let link = json!({"name": "Client", "role": "viewer", "projects": [SECRET]});
    Targets {
        project: SECRET.to_owned(),
        scene: id_of(&owner.get("scenes").json(200)["scenes"][0]),
        delivery,
        thumbnail: job["report"]["scenes"][0]["thumbnail"].as_str().unwrap().to_owned(),
        upload: upload.header("location").trim_start_matches("uploads/").to_owned(),
        job: id_of(&job),
        link: id_of(&owner.call("POST", "links", link).json(201)),
        own_delivery: own_delivery.to_owned(),
    }
}

/// Of the same forms as real ones.
fn absent(own_delivery: &str) -> Targets {
    let letters = "a".repeat(16);
    let digits = "0".repeat(16);
    Targets {
        project: "absent".to_owned(),
        scene: digits.clone(),
        delivery: letters.clone(),
        thumbnail: format!("{digits}{digits}.webp"),
        upload: letters.clone(),
        job: letters,
        link: digits,
        own_delivery: own_delivery.to_owned(),
    }
}

#[test]
fn no_admin_route_lets_an_outsider_change_or_learn_anything() {
    let (terra, old_operator) = released_operator();
    load_project(&terra, "acme");
    let boss = token(&terra, "boss", "--operator");
    let pilot = token(&terra, "pilot", "--uploader --project acme");
    let owner = token(&terra, "zephyr's pilot", "--uploader --project zephyr");
    let expired = token(&terra, "late", "--operator --expires 1s");
    let server = terra.serve(&[]);
    let document = server.json("/openapi.json");
    let client = |token| Client { server: &server, token };

    // The other project will load this very file.
    let file = photo(&terra, 0, 7);
    let own_delivery = client(&pilot).deliver(&[("site_2020.tif", &file)]);
    let mut review = load(&own_delivery);
    review["dry_run"] = json!(true);
    let review_of = || client(&pilot).run(review.clone())["report"]["scenes"].clone();
    let review_before = review_of();
    let mut imaginary = requests::all(&document, &absent(&own_delivery));
    let is_self_service = |request: &Request| request.operation.as_deref().is_some_and(|id| SELF_SERVICE.contains(&id));
    imaginary.retain(|request| !is_self_service(request));
    let pilots_before: Vec<Reply> = imaginary.iter().map(|it| send(&server, &Caller::bearing(&pilot), it)).collect();

    let requests =
        requests::all(&document, &other_project(&client(&owner), [&file, &photo(&terra, 1, 8)], &own_delivery));
    let viewer = token(&terra, "zephyr's viewer", "--project zephyr");
    eventually(|| client(&viewer).get("session").status == 403 && client(&expired).get("session").status == 401);

    // An operator's replies show that the requests are well formed and their ids real, and later that nothing changed.
    let everything = || {
        let is_harmless = |request: &&Request| match request.operation.as_deref() {
            Some(id) => request.is_safe() || ["jobCommand", "scanFit"].contains(&id),
            None => false,
        };
        let ask = |request: &Request| {
            let reply = send(&server, &Caller::bearing(&boss), request);
            assert!(reply.status < 300, "{}: {}", describe(request), reply.text());
            (describe(request), reply.headers.clone(), reply.text())
        };
        requests.iter().filter(is_harmless).map(ask).collect::<Vec<_>>()
    };
    let before = everything();

    let cookie = Caller::signed_in(&server, &boss);
    for (who, caller, status) in [
        ("nobody", Caller::default(), 401),
        ("an expired token", Caller::bearing(&expired), 401),
        ("a viewer", Caller::bearing(&viewer), 403),
        ("a released operator's token", Caller::bearing(&old_operator), 403),
        ("the status link", Caller::bearing(&server.operator_token), 403),
        ("a page on another port", cookie.with("Origin", "http://127.0.0.1:1"), 403),
        ("a sandboxed page", cookie.with("Origin", "null"), 403),
        ("a picture on another port's page", cookie.with("Sec-Fetch-Site", "same-site"), 403),
    ] {
        let refusal = caller.get(&server, "/api/admin/absent").text();
        for request in &requests {
            let reply = send(&server, &caller, request);
            assert_eq!(reply.status, status, "{who}: {}", describe(request));
            assert!(request.method == "HEAD" || reply.text() == refusal, "{who}: {}", describe(request));
        }
    }
    for request in requests.iter().filter(|request| !request.is_safe()) {
        assert_eq!(send(&server, &cookie, request).status, 403, "a cookie with no Origin: {}", describe(request));
    }

    // Another project's uploader gets just what they got before that project existed.
    for (request, before) in requests.iter().filter(|request| !is_self_service(request)).zip(pilots_before) {
        let reply = send(&server, &Caller::bearing(&pilot), request);
        let place = describe(request);
        assert!(request.is_safe() || reply.status >= 400, "{place}: {}", reply.text());
        assert_eq!(
            (reply.status, reply.text(), &reply.headers),
            (before.status, before.text(), &before.headers),
            "{place}"
        );
    }

    assert_eq!(everything(), before);
    assert_eq!(cookie.get(&server, SESSION).status, 200);
    assert_eq!(review_of(), review_before);
}

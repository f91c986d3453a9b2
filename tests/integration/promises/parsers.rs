//! Fuzzing of the parsers that we wrote. Those of files are in `formats`.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use fastrand::Rng;
use jiff::SignedDuration;
use jiff::civil::date;
use jiff::tz::TimeZone;
use regex_lite::Regex;
use serde_json::json;
use shared::base::secret::Digest;
use shared::club::messages::Template;
use shared::formats::sheet::{DecimalMark, Sheet};
use shared::identity::oauth::{RedirectUri, scope};
use url::Url;

use crate::oauth::flow::Flow;
use crate::support::World;
use crate::support::fuzz::{damaged, fuzz, one_damaged, taken, text};
use crate::supporter::Charity;

const REDIRECTS: [&str; 6] = [
    "https://app.example/callback",
    "https://app.example:8443/cb?app=1",
    "http://127.0.0.1:33418/cb",
    "http://localhost:5000/cb?app=1",
    "http://[::1]:5000/",
    "cursor://app.example/callback",
];

#[tokio::test]
async fn a_cursor_is_refused_or_gives_the_rest_of_its_list() {
    let world = World::with_members(1).await;
    let mut charity = Charity::empty(&world, "riverside").await;
    let (club, organisation) = (charity.add_club("Night Run").await, charity.id.clone());
    for name in ["Ada Pike", "Bo Pike"] {
        charity.add_club(name).await;
        charity.add_membership(&club, &charity.add_contact(name).await).await;
        let gift = json!({ "created_at": world.now(), "amount_cents": 5, "currency": "GBP", "state": "succeeded" });
        charity.add_donation(serde_json::from_value(gift).unwrap()).await;
    }

    for (tool, mut arguments, list) in [
        ("list_clubs", json!({}), r#""list_clubs""#.to_owned()),
        ("list_memberships", json!({ "club_id": club }), format!(r#"("list_memberships", "{club}")"#)),
        ("list_donations", json!({}), "(State(Succeeded), None, None, OldestFirst)".to_owned()),
        ("list_donations", json!({ "sort": "newest_first" }), "(State(Succeeded), None, None, NewestFirst)".to_owned()),
    ] {
        let all = charity.data(tool, arguments.clone()).await["items"].take();
        // The checksum has no secret, so a client can write a cursor for any position.
        let written = |position: &str| {
            let checksum = Digest::of(format!("{organisation} {list} {position}"));
            URL_SAFE_NO_PAD.encode(format!("{position} {}", &checksum.as_str()[..8])).into_bytes()
        };
        let numbers = [0, 1, world.now().as_second().unsigned_abs(), 1 << 36, 1 << 63, u64::MAX - 1, u64::MAX];
        let input = |random: &mut Rng| {
            let [second, serial] = [(); 2].map(|()| random.choice(numbers).unwrap());
            let position = format!("{second:09x}-{serial:016x}");
            match random.u8(..3) {
                0 => written(&position),
                1 => written(&text(&damaged(random, &position))),
                _ => damaged(random, written(&position)),
            }
        };
        fuzz(&format!("cursors of {tool}"), 1, input, async |cursor| {
            world.advance(SignedDuration::from_secs(1));
            if world.now().as_second() % 1_000 == 0 {
                charity.token = charity.token_with(&scope::SUPPORTER.map(|scope| scope.name)).await;
            }
            arguments["cursor"] = text(cursor).into();
            let reply = charity.mcp().call(tool, arguments.clone()).await.json();
            let answer = &reply["result"]["structuredContent"];
            match answer["items"].as_array() {
                Some(items) => assert!(all.as_array().unwrap().ends_with(items), "{reply}"),
                None => assert!(answer["code"] == "validation_error" || reply["error"]["code"] == -32602, "{reply}"),
            }
            answer["items"].is_array()
        })
        .await;
    }
}

#[tokio::test]
async fn an_accepted_redirect_is_safe_to_send_a_browser_to() {
    let unsafe_ones = ["javascript://app/x", "DATA://text/html", "file:///x", "http://app.example/", "https://a@b/#c"];
    let good = [&REDIRECTS[..], &unsafe_ones].concat();
    let parts = Regex::new(r"^([^:]+):(?://([^/?]*?)(?::\d+)?(?:[/?]|$))?").unwrap();
    fuzz(
        "redirects",
        100,
        |random| one_damaged(random, &good),
        async |input| {
            let Ok(redirect) = RedirectUri::parse(&text(input)) else { return false };
            let followed = Url::parse(redirect.as_str()).unwrap().to_string();
            let found = parts.captures(&followed).unwrap();
            let (scheme, host) = (&found[1], found.get(2).map_or("", |host| host.as_str()));
            let is_loopback = ["127.0.0.1", "localhost", "[::1]"].contains(&host);

            assert!(!input.contains(&b'#') && !host.contains('@'));
            assert!(!["javascript", "vbscript", "data", "blob", "file"].contains(&scheme));
            assert!(scheme != "http" || is_loopback);
            // What the consent page says is where the code goes.
            assert_eq!(
                redirect.host(),
                if matches!(scheme, "http" | "https") { host.into() } else { format!("{scheme}://") }
            );
            assert_eq!(redirect.is_on_device(), scheme != "https" || is_loopback);
            true
        },
    )
    .await;
}

#[tokio::test]
async fn a_browser_is_sent_only_to_a_registered_redirect_or_its_loopback_port() {
    let flow = Flow::at_club(World::with_members(1).await).await;
    let client = flow.register(json!({ "redirect_uris": REDIRECTS })).await["client_id"].take();
    let port = Regex::new(r"^(http://(?:\[::1\]|[^:/]+)):\d+").unwrap();
    let portless = |address: &str| port.replace(address, "$1").into_owned();
    let near_miss = |random: &mut Rng| loop {
        let candidate = one_damaged(random, &REDIRECTS);
        if RedirectUri::parse(&text(&candidate)).is_ok() {
            return candidate;
        }
    };
    fuzz("redirect matching", 4, near_miss, async |input| {
        // A faulty request goes back to its redirect at once, if that matches.
        let request = [("client_id", client.as_str().unwrap()), ("redirect_uri", &text(input)), ("response_type", "x")];
        let reply = flow.open(&request).await;
        if reply.status == 400 {
            reply.says(400, "did not register this redirect_uri");
            return false;
        }
        let (sent_to, _) = reply.header("location").rsplit_once("error=unsupported_response_type").unwrap();
        assert!(REDIRECTS.map(portless).contains(&portless(&sent_to[..sent_to.len() - 1])), "{sent_to}");
        true
    })
    .await;
}

#[tokio::test]
async fn a_message_is_refused_or_keeps_its_words_and_leaves_no_field_open() {
    let good = ["Hello {{first_name}}, {{ Club }} asks {{balance}}: {{pay_link}}", "{a} {{name}}{{members}} }}"];
    let field = Regex::new(r"\{\{[^{}]*\}\}").unwrap();
    fuzz(
        "merge fields",
        50,
        |random| one_damaged(random, &good),
        async |input| {
            let typed = text(input);
            let Some(template) = taken(Template::parse(&typed)) else { return false };
            let filled = template.fill(|_| "x".to_owned());
            assert_eq!(filled, field.replace_all(&typed, "x"));
            assert!(!filled.contains("{{"));
            assert_eq!(Template::parse(&template.to_string()).unwrap(), template);
            true
        },
    )
    .await;
}

#[tokio::test]
async fn an_amount_is_refused_or_keeps_its_digits() {
    let good = ["1250.5", "1,250.50", "1.250,50", "1\u{a0}250,50 €", "(5.00)", "-EUR 12,34,567", "0.125", "7"];
    let sheet = Sheet::read(b"Amount\n7", &|_| false).unwrap();
    let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "").trim_matches('0').to_owned();
    fuzz(
        "amounts",
        100,
        |random| one_damaged(random, &good),
        async |input| {
            let (cell, mut read) = (text(input), Vec::new());
            for (mark, currency) in
                [(DecimalMark::Point, "EUR"), (DecimalMark::Comma, "KWD"), (DecimalMark::Point, "JPY")]
            {
                read.extend(taken(sheet.amounts(0, Some(mark)).minor_units(&cell, currency)));
            }
            assert!(read.iter().all(|amount| digits(&amount.to_string()) == digits(&cell)), "{read:?}");
            !read.is_empty()
        },
    )
    .await;
}

#[tokio::test]
async fn a_date_is_refused_or_has_the_day_that_was_written() {
    let good = ["2026-04-25", "25/4/26", "20260425", "Apr 3rd, 2026 6:30 PM EDT", "2026-04-04T00:00:00.0+05:30"];
    let dates = Sheet::read(b"Day\n25/04/2026", &|_| false).unwrap().dates(0, None, date(2027, 3, 1));
    fuzz(
        "dates",
        100,
        |random| one_damaged(random, &good),
        async |input| {
            let cell = text(input);
            let Some(day) = taken(dates.date(&cell)) else { return false };
            assert!((1900..2200).contains(&day.year()) && cell.contains(&day.day().to_string()), "{day}");
            if let Some(moment) = taken(dates.moment(&cell, &TimeZone::UTC)) {
                assert!((moment.to_zoned(TimeZone::UTC).date() - day).get_days().abs() <= 2, "{moment}");
            }
            true
        },
    )
    .await;
}

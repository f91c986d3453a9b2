//! Every form that links lead to is sent with bad values, twice, and from an old tab.

use std::collections::HashSet;

use axum::Router;
use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::club::waivers::text::PublishWaiver;

use super::crawl::{self, Found};
use super::filling::{self, Sample, Typed};
use crate::accounts::browser::FilledForm;
use crate::accounts::steps::{invite, reset_link};
use crate::accounts::{Browser, Shown};
use crate::messages::{delivered, link_in};
use crate::support::{URL, World};
use crate::supporter::charity::Charity;

const FILE: (&str, &str, &[u8]) = ("file", "sample.csv", b"Name,Date,Amount\nAda Pike,2027-01-05,5.00\n");

struct Sweep<'a> {
    world: &'a World,
    origin: &'a str,
    is_signed_in: bool,
    /// Ids to give a picker, until one will do.
    people: Vec<String>,
    sent: usize,
    faults: Vec<String>,
    tried: Vec<String>,
    refused_as_stale: Vec<String>,
}

impl<'a> Sweep<'a> {
    fn new(world: &'a World, origin: &'a str, is_signed_in: bool, people: Vec<String>) -> Self {
        let (faults, tried, refused_as_stale) = Default::default();
        Self { world, origin, is_signed_in, people, sent: 0, faults, tried, refused_as_stale }
    }

    async fn browser(&self) -> Browser<'a> {
        // Which keeps a long sweep within the rate limits.
        self.world.advance(SignedDuration::from_secs(20));
        match self.is_signed_in {
            true => Browser::signed_in(self.world, self.origin, &self.world.club.admin).await,
            false => Browser::new(self.world, self.origin),
        }
    }

    /// Tries those of the forms whose pages `is_mine` picks.
    async fn run(mut self, starts: &[String], is_mine: impl Fn(&str) -> bool) -> Self {
        let mut browser = self.browser().await;
        let (forms, faults) = crawl::forms_from(&browser, starts).await;
        self.faults = faults;
        for form in forms.iter().filter(|form| is_mine(&form.name)) {
            if let Err(fault) = self.try_out(&browser, form).await {
                self.faults.push(format!("{}: {fault}", form.name));
            }
            self.tried.push(form.name.clone());
            if !self.is_signed_in || !browser.is_signed_in().await {
                browser = self.browser().await;
            }
        }
        assert!(self.faults.is_empty(), "\n{}", self.faults.join("\n"));
        self
    }

    async fn try_out(&mut self, browser: &Browser<'_>, found: &Found) -> Result<(), String> {
        let (button, mut refusal) = (found.button.as_str(), "no page has it any more".to_owned());
        let attempts = [false, true].into_iter().flat_map(|eagerly| found.pages.iter().map(move |url| (url, eagerly)));
        for (attempt, (url, eagerly)) in attempts.take(12).enumerate() {
            let (tab, old_tab) = (browser.get(url).await, browser.get(url).await);
            if !crawl::buttons(&tab).contains_key(button) {
                continue;
            }
            let typed = self.typed(&tab, button, attempt, eagerly);
            let sent = match self.twice(browser, &tab, button, &typed).await? {
                Ok(sent) => sent,
                Err(page) => {
                    refusal = format!("{} {}", page.status, page.alerts());
                    continue;
                }
            };
            if !self.is_signed_in || !browser.is_signed_in().await {
                return Ok(());
            }
            self.faults.extend(crawl::jargon(&browser.arrive(sent).await));
            let typed = self.typed(&old_tab, button, attempt, eagerly);
            return self.stale(browser, found, &old_tab, &typed).await;
        }
        Err(format!("it took none of the samples in filling.rs: {refusal}"))
    }

    fn typed(&mut self, page: &Shown, button: &str, attempt: usize, eagerly: bool) -> Typed {
        self.sent += 1;
        let person = self.people.get(attempt % self.people.len().max(1)).map_or("", String::as_str);
        let sample = Sample { number: self.sent, password: &self.world.club.admin.password, person };
        sample.typed_into(&filling::controls(page, button), eagerly)
    }

    /// One bad value at a time, among good ones.
    async fn badly(&mut self, browser: &Browser<'_>, page: &Shown, button: &str, good: &Typed) -> Vec<String> {
        let (controls, mut faults) = (filling::controls(page, button), Vec::new());
        // Whether an address is one is no business of a visitor's.
        for control in controls.iter().filter(|control| self.is_signed_in || control.kind != "email") {
            let Some(bad) = control.bad() else { continue };
            let mut typed = good.clone();
            typed.retain(|(name, _)| *name != control.name);
            typed.push((control.name.clone(), bad));
            let form = filled(page, button, &typed);
            let (answer, writes) = self.world.writes_of(browser.send_form(&form, FILE)).await;
            let answer = browser.arrive(answer).await;
            faults.extend(crawl::jargon(&answer));
            let fault = |what: &str| format!("{button} at {}: a bad {} {what}", page.url.path(), control.name);
            // Of a form's several buttons, one may have no use for a field.
            let is_previewed = writes.is_empty() && crawl::buttons(&answer).contains_key("Confirm");
            if is_previewed && form.markup.matches("type=\"submit\"").count() > 1 {
                continue;
            }
            if !writes.is_empty() || answer.status >= 500 || !crawl::buttons(&answer).contains_key(button) {
                faults.push(fault(&format!("did not bring the form back: {} {}", answer.status, answer.alerts())));
                continue;
            }
            let (back, marks) = (answer.form(button, &[]), filling::controls(&answer, button));
            let is_lost = |it: &&filling::Control| it.keeps_text() && back.value(&it.name) != form.value(&it.name);
            faults.extend(controls.iter().filter(is_lost).map(|lost| fault(&format!("lost {}", lost.name))));
            if !marks.iter().any(|it| it.name == control.name && it.is_marked_wrong) {
                faults.push(fault(&format!("has no reason beside it: {}", answer.alerts())));
            }
        }
        faults
    }

    /// Gives the answer, or else the refusal of these values.
    async fn twice(
        &mut self,
        browser: &Browser<'_>,
        page: &Shown,
        button: &str,
        typed: &Typed,
    ) -> Result<Result<Shown, Shown>, String> {
        let faults = self.badly(browser, page, button, typed).await;
        let mut form = filled(page, button, typed);
        loop {
            let both = async { tokio::join!(browser.send_form(&form, FILE), browser.send_form(&form, FILE)) };
            let ((one, other), writes) = self.world.writes_of(both).await;
            self.faults.extend(crawl::jargon(&one));
            if one.status >= 400 && other.status >= 400 {
                return Ok(Err(one));
            }
            if crawl::buttons(&one).contains_key("Confirm") && writes.is_empty() {
                form = one.form("Confirm", &[]);
                continue;
            }
            self.faults.extend(faults);
            let (late, late_writes) = self.world.writes_of(browser.send_form(&form, FILE)).await;
            let gist = |answer: &Shown| (answer.status, answer.header("location").to_owned(), answer.text());
            if gist(&one) != gist(&other) || gist(&one) != gist(&late) {
                return Err(format!("sent again, it answered otherwise: {:?}", [&one, &other, &late].map(Shown::gist)));
            }
            if logs_an_action_twice(&writes) || !late_writes.is_empty() {
                return Err("it acted twice".to_owned());
            }
            return Ok(Ok(one));
        }
    }

    /// The form has been sent from another tab since this one was opened.
    async fn stale(&mut self, browser: &Browser<'_>, found: &Found, old: &Shown, typed: &Typed) -> Result<(), String> {
        let (button, now) = (found.button.as_str(), browser.get(old.url.as_str()).await);
        let facts = |page: &Shown| {
            let (form, controls) = (page.form(button, &[]), filling::controls(page, button));
            let texts = controls.iter().filter(|control| control.keeps_text() && !control.is_suggested);
            Vec::from_iter(texts.filter_map(|control| form.value(&control.name).map(str::to_owned)))
        };
        let is_edited = crawl::buttons(&now).contains_key(button) && facts(&now) != facts(old);
        let (answer, writes) = self.world.writes_of(browser.send_form(&filled(old, button, typed), FILE)).await;
        let answer = browser.arrive(answer).await;
        self.faults.extend(crawl::jargon(&answer));
        if is_edited {
            let shows_all =
                facts(&now).iter().filter(|it| !facts(old).contains(it)).all(|it| answer.alerts().contains(it));
            if answer.status != 409 || !writes.is_empty() || !shows_all {
                return Err(format!("from an old tab: {}", answer.gist()));
            }
            self.refused_as_stale.push(found.name.clone());
        }
        if answer.status >= 500 { Err(format!("from an old tab: {}", answer.gist())) } else { Ok(()) }
    }

    /// So that a crawl which finds nothing cannot pass.
    fn reached(&self, tried: &[&str], refused_as_stale: &[&str]) {
        for (wanted, reached) in [(tried, &self.tried), (refused_as_stale, &self.refused_as_stale)] {
            let missed: Vec<_> = wanted.iter().filter(|end| !reached.iter().any(|name| name.ends_with(*end))).collect();
            assert!(missed.is_empty(), "{missed:?} is not among {reached:#?}");
        }
    }
}

/// An erasure also rewrites earlier entries, which is no second action.
fn logs_an_action_twice(writes: &[Value]) -> bool {
    let starts = |text: &Value, start: &str| text.as_str().is_some_and(|text| text.starts_with(start));
    let is_new_entry = |write: &&Value| {
        starts(&write["Item"]["sk"]["S"], "activity#") && starts(&write["ConditionExpression"], "attribute_not_exists")
    };
    let action_of = |write: &Value| {
        let entry: Value = serde_json::from_str(write["Item"]["doc"]["S"].as_str().unwrap()).unwrap();
        entry["action"].as_str().unwrap().to_owned()
    };
    let mut seen = HashSet::new();
    writes.iter().filter(is_new_entry).any(|write| !seen.insert(action_of(write)))
}

fn filled(page: &Shown, button: &str, typed: &Typed) -> FilledForm {
    page.form(button, &Vec::from_iter(typed.iter().map(|(name, value)| (name.as_str(), value.as_str()))))
}

async fn sweep_the_club(is_mine: impl Fn(&str) -> bool, tried: &[&str], refused_as_stale: &[&str]) {
    let mut world = World::with_season().await;
    let stripe = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    world.services.stripe_url = format!("http://{}", stripe.local_addr().unwrap());
    tokio::spawn(axum::serve(stripe, Router::new().fallback(async || "{}")).into_future());
    world.restart();
    let mut people = Vec::new();
    for name in ["Zoë Müller", "Wei Chen", "Leo Chen"] {
        people.push(world.member_id(name).await.to_string());
    }
    let sweep = Sweep::new(&world, URL, true, people);
    sweep.run(&["/dashboard".to_owned()], is_mine).await.reached(tried, refused_as_stale);
}

#[tokio::test]
async fn of_a_clubs_settings() {
    let tried = ["/connections/keys", "/account/password", "/settings/admins", "/settings/payments"];
    sweep_the_club(|name| name.contains("/settings/"), &tried, &["/assistant", "/waiver", "/plans/{id}"]).await;
}

#[tokio::test]
async fn of_a_clubs_other_pages() {
    let tried = ["/members/new", "/payments/new", "/{id}/adjust", "/{id}/book", "/files", "/undo", "/sign-out"];
    sweep_the_club(|name| !name.contains("/settings/"), &tried, &["/members/{id}/edit", "/schedule/{id}/edit"]).await;
}

#[tokio::test]
async fn of_an_organisation() {
    let world = World::with_members(1).await;
    let charity = Charity::demo(&world).await;
    let donor = charity.browser().await.press("/admin/contacts/new", "Save", &[("name", "Ada Pike")]).await;
    let people = vec![donor.url.path_segments().unwrap().next_back().unwrap().to_owned()];
    let sweep = Sweep::new(&world, &charity.url, true, people).run(&["/admin".to_owned()], |_| true).await;
    sweep.reached(&["/donations/new", "/integrations"], &["/donations/{id}", "/contacts/{id}", "/organisation"]);
}

#[tokio::test]
async fn behind_mailed_links_and_before_the_sign_in() {
    let world = World::new().await;
    let mut starts = vec!["/reset".to_owned(), reset_link(&world, &world.other.admin.email).await];
    starts.push(invite(&world, &world.admin_browser().await, "zoe@example.org").await);
    world.apply(&PublishWaiver { text: "Words".into() }).await;
    world.change("waiver_request", json!({ "match": { "query": "zoe muller" } })).await;
    starts.push(link_in(&delivered(&world).await[0], "waiver"));
    // Signing in takes an account's own address, and has a test of its own.
    let sweep = Sweep::new(&world, URL, false, Vec::new()).run(&starts, |name| !name.ends_with("/sign-in")).await;
    sweep.reached(&["/reset", "/reset/{id}", "/invitations/{id}", "/waiver/{id}"], &[]);
}

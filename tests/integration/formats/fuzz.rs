//! The importers and both readers of results, fuzzed under a cap on memory and processor time.

use std::sync::Arc;

use fastrand::Rng;
use jiff::SignedDuration;
use serde_json::json;
use shared::transfer::import::{Import, Options, Outcome, Subject};

use super::{kinds, shared_file, xls};
use crate::support::World;
use crate::support::fuzz::{damaged, fuzz, inputs, one_damaged, taken};
use crate::supporter::Charity;

fn is_capped(test: &str) -> bool {
    super::is_capped(&format!("fuzz::{test}"), 30 + inputs() / 2)
}

/// Binary records go wrong by a changed type, length or count, more than by an insertion.
fn overwritten(random: &mut Rng, good: &[u8]) -> Vec<u8> {
    let mut bytes = good.to_vec();
    for _ in 0..random.usize(1..=3) {
        let (start, byte) = (random.usize(..bytes.len()), [0, 0x7f, 0xff, random.u8(..)][random.usize(..4)]);
        bytes[start..].iter_mut().take(random.usize(1..=4)).for_each(|old| *old = byte);
    }
    bytes
}

fn spoiled(random: &mut Rng, good: &[u8]) -> Vec<u8> {
    if random.bool() { damaged(random, good) } else { overwritten(random, good) }
}

/// Damage to the container mostly fails its checksums, so more goes to what is inside.
fn damaged_workbook(random: &mut Rng, kind: usize) -> Vec<u8> {
    let to_container = random.u8(..4) == 0;
    let mut workbook = match [kinds::xlsx, kinds::xlsb, kinds::ods].get(kind) {
        Some(make) => make(),
        None if to_container => return overwritten(random, &xls::file("Workbook", &kinds::xls_stream())),
        None => return xls::file("Workbook", &spoiled(random, &kinds::xls_stream())),
    };
    if to_container {
        return spoiled(random, &workbook.zipped());
    }
    let mut runs = Vec::from_iter(workbook.0.iter_mut().flat_map(|(_, runs)| runs));
    let (bytes, _) = runs.swap_remove(random.usize(..runs.len()));
    *bytes = spoiled(random, bytes);
    workbook.zipped()
}

#[tokio::test]
async fn a_damaged_workbook_is_refused_or_read() {
    if !is_capped("a_damaged_workbook_is_refused_or_read") {
        return;
    }
    for (kind, name) in ["XLSX", "XLSB", "ODS", "XLS"].into_iter().enumerate() {
        let input = |random: &mut Rng| damaged_workbook(random, kind);
        fuzz(&format!("{name} files"), 3, input, async |file| taken(Subject::Members.read(file)).is_some()).await;
    }
}

#[tokio::test]
async fn a_damaged_csv_file_is_refused_or_has_every_row_accounted_for() {
    if !is_capped("a_damaged_csv_file_is_refused_or_has_every_row_accounted_for") {
        return;
    }
    let world = World::with_members(1).await;
    let organisation = Charity::empty(&world, "riverside").await.operator().await;
    let lists = ["spreadsheet", "wild-apricot", "usa-fencing", "mindbody", "teamsnap", "mailchimp", "google"];
    let gifts = ["gifts", "stripe", "paypal", "justgiving", "donorbox"];
    for (operator, samples) in [(world.operator().await, &lists[..]), (organisation, &gifts[..])] {
        let path = |name| format!("{}/integration/transfer/samples/{name}.csv", env!("CARGO_MANIFEST_DIR"));
        let good = Vec::from_iter(samples.iter().map(|name| std::fs::read(path(name)).unwrap()));
        let subject = Subject::of(operator.tenant());
        fuzz(
            &format!("CSV files of {subject:?}"),
            1,
            |random| one_damaged(random, &good),
            async |file| {
                let Some(sheet) = taken(subject.read(file)).map(Arc::new) else { return false };
                let import = Import { sheet: sheet.clone(), options: Options::default(), previewed: None };
                let Some((report, _)) = taken(import.preview(&world.app, &operator).await) else { return false };
                let waiting = report.rows.iter().filter(|reading| reading.outcome == Outcome::Waiting).count();
                let settled = report.created + report.updated + report.unchanged + report.rejected.len();
                assert_eq!((settled + waiting, report.rows.len()), (sheet.rows.len(), sheet.rows.len()));
                assert!(waiting == 0 || report.open > 0);
                report.rejected.is_empty()
            },
        )
        .await;
    }
}

#[tokio::test]
async fn a_damaged_results_file_is_refused_or_previewed() {
    if !is_capped("a_damaged_results_file_is_refused_or_previewed") {
        return;
    }
    let good = [
        r#"<?xml version="1.0"?><CompetitionIndividuelle Arme="E" Sexe="F" Date="06.02.2027" TitreLong="Coupe d'été">
        <Tireurs><Tireur Nom="MÜLLER" Prenom="Zoë" Licence="123" Classement="2"/><Tireur Nom="ROSEN" Classement="1"/>
        </Tireurs></CompetitionIndividuelle>"#,
        "Date,Tournament,Event,Event Size,Place,Name,Rating Earned\n02/13/2027,Hearts &amp; Blades,Foil,24,3T,CHEN Maya,E27\n\
        01/09/2027,New Year Open,Y12 Saber,12,1st,O&#39;Brien Siobhan,\n",
    ];
    let world = World::new().await;
    let (file, stored) = shared_file(&world).await;
    for (name, good) in ["FIE results", "tables of results"].into_iter().zip(good) {
        fuzz(
            name,
            1,
            |random| damaged(random, good),
            async |bytes| {
                std::fs::write(&stored, bytes).unwrap();
                world.advance(SignedDuration::from_secs(1));
                let reply = world.call("results_record", json!({ "file": file, "day_first": false })).await;
                assert!(matches!(reply.status, 200 | 400), "{}", reply.text());
                reply.status == 200
            },
        )
        .await;
    }
}

//! Whoever was erased or merged stays so, through imports and restores.

use club_office::operator::{backup, tenants};
use jiff::civil::date;
use shared::club::roster::Member;
use shared::engine::action::Reader;
use shared::supporter::Contact;
use shared::transfer::departed::{Clue, Departed, Gone};
use shared::transfer::merge::Merge;

use super::erasing::{erase, traces};
use super::{Office, sample};
use crate::support::World;

const LIST: &str = "Name,Email,Birthday\nIlse Brandvold,ilse@example.org,1980-05-06\n\
                    Otto Vance,otto@example.org,1975-01-02\nOtto Vanse,vanse@example.org,1975-01-02";

/// Backs the club up, then erases Ilse and merges the two Ottos. Returns the id of the one who stays.
async fn erase_and_merge_after_a_backup(world: &World) -> String {
    Office::demo(world).import(LIST).await;
    backup::back_up(&world.app, "demo", &world.folder.path().join("before.zip")).await.unwrap();
    let (ilse, otto) = (world.member_id("Ilse Brandvold").await, world.member_id("Otto Vance").await);
    erase(&world.admin_browser().await, &format!("/dashboard/members/{ilse}")).await;
    world.apply(&Merge { duplicate: "Otto Vanse".into(), into: otto.clone() }).await;
    otto
}

async fn departed(world: &World) -> Departed {
    Departed::read(&Reader::new(&world.app, &world.operator().await).unwrap()).await.unwrap()
}

#[tokio::test]
async fn they_are_known_again_and_their_namesakes_and_relatives_are_not() {
    let world = World::new().await;
    let otto = erase_and_merge_after_a_backup(&world).await;
    let (departed, email) = (departed(&world).await, Clue::Email("Ilse@example.org"));

    let erased = |by_name_alone| Some(Gone { merged_into: None, by_name_alone });
    assert_eq!(departed.find("BRANDVOLD, Ilse", [email]), erased(false));
    assert_eq!(departed.find("Ilse Brandvold", [Clue::Birthday(date(1980, 5, 6))]), erased(false));
    assert_eq!(departed.find("Ilse Brandvold", []), erased(true));
    assert_eq!(departed.find("Ilse Brandvold", [email, Clue::Birthday(date(2010, 5, 6))]), None);
    assert_eq!(departed.find("Ilse Brandvold", [Clue::Email("other@example.org")]), None);
    assert_eq!(departed.find("Nils Brandvold", [email]), None);
    assert_eq!(
        departed.find("Otto Vanse", [Clue::Email("vanse@example.org")]).unwrap().merged_into,
        Some(otto.clone())
    );

    erase(&world.admin_browser().await, &format!("/dashboard/members/{otto}")).await;
    assert_eq!(self::departed(&world).await.find("Otto Vanse", [Clue::Email("vanse@example.org")]), erased(false));
}

#[tokio::test]
async fn a_restore_erases_and_merges_them_again_even_after_the_club_was_deleted() {
    for is_deleted in [false, true] {
        let world = World::new().await;
        let otto = erase_and_merge_after_a_backup(&world).await;
        let members = Office::demo(&world).all::<Member>().await;
        if is_deleted {
            tenants::delete(&world.app, &world.services, &tenants::find(&world.app, "demo").await.unwrap())
                .await
                .unwrap();
            let left = world.snapshot().await.into_iter().filter(|(key, _)| key.contains(&world.club.id));
            assert_eq!(Vec::from_iter(left.map(|(_, departure)| departure.contains(r#""marks":{}"#))), [true; 2]);
        }

        for _ in 0..2 {
            // A restore takes its revision from the clock, and warm rosters go by that.
            world.advance(jiff::SignedDuration::from_mins(1));
            let path = world.folder.path().join("before.zip");
            let repeated = backup::restore(&world.app, &world.services, &path, true).await.unwrap().repeated.unwrap();

            assert_eq!((repeated.erased, repeated.merged, repeated.to_do.len()), (1, 1, 0));
            assert_eq!(Office::demo(&world).all::<Member>().await, members);
            assert_eq!(
                traces(&world, &["Brandvold", "ilse@", "departed#"])
                    .await
                    .iter()
                    .filter(|key| key.contains(&world.club.id))
                    .count(),
                0
            );
            let departed = departed(&world).await;
            assert!(departed.find("Ilse Brandvold", [Clue::Email("ilse@example.org")]).is_some());
            assert_eq!(departed.find("Otto Vanse", []).unwrap().merged_into.as_ref(), Some(&otto));
        }
    }
}

#[tokio::test]
async fn a_restore_erases_a_contact_again() {
    let world = World::new().await;
    let (organisation, browser) = Office::riverside(&world).await;
    organisation.import(sample("gifts")).await;
    let path = world.folder.path().join("before.zip");
    backup::back_up(&world.app, "riverside", &path).await.unwrap();
    let donor = organisation.all::<Contact>().await.into_iter().find(|contact| contact.label() == "Kenzo Arai");
    erase(&browser, &Contact::path(&donor.unwrap().id)).await;

    let restored = backup::restore(&world.app, &world.services, &path, true).await.unwrap();

    assert_eq!(restored.repeated.unwrap().erased, 1);
    assert_eq!(traces(&world, &["Kenzo"]).await, [""; 0]);
}

#[tokio::test]
async fn the_same_list_brings_nobody_back_and_says_so() {
    let world = World::new().await;
    erase_and_merge_after_a_backup(&world).await;
    let club = Office::demo(&world);
    let members = club.all::<Member>().await.len();
    let child = "Name,Birthday,Parent name,Parent email\nNils Brandvold,2016-01-02,Ilse Brandvold,ilse@example.org";

    for (list, added) in [(LIST, 0), (child, 1)] {
        let report = club.preview(list).await.unwrap();
        club.import(list).await;

        let mut doubts = report.rows.iter().flat_map(|row| &row.doubts);
        assert!(doubts.any(|doubt| doubt == "Ilse Brandvold was erased, and is not added again."));
        assert_eq!(club.all::<Member>().await.len(), members + added);
    }
}

//! What several of these tests do on the site.

use club_office::demo::{self, SignIn};
use jiff::SignedDuration;
use shared::engine::tenant::Admin;
use totp_rs::{Secret, Totp};

use super::{Browser, Shown};
use crate::support::{URL, World};

pub const ACCOUNT: &str = "/dashboard/settings/account";
pub const ADMINS: &str = "/dashboard/settings/admins";
pub const PASSWORD: &str = "parry riposte lunge";
pub const SECOND: SignedDuration = SignedDuration::from_secs(1);
pub const HOUR: SignedDuration = SignedDuration::from_hours(1);
pub const DAY: SignedDuration = SignedDuration::from_hours(24);

impl Browser<'_> {
    /// Opens a page and presses one of its buttons.
    pub async fn press(&self, path: &str, button: &str, typed: &[(&str, &str)]) -> Shown {
        self.submit(&self.get(path).await, button, typed).await
    }

    /// Likewise, and confirms the preview that follows.
    pub async fn press_and_confirm(&self, path: &str, button: &str, typed: &[(&str, &str)]) -> Shown {
        self.submit(&self.press(path, button, typed).await, "Confirm", &[]).await
    }

    pub async fn try_password(&self, email: &str, password: &str) -> Shown {
        self.press("/sign-in", "Sign in", &[("email", email), ("password", password)]).await
    }

    pub async fn is_signed_in(&self) -> bool {
        self.get("/").await.url.path() != "/sign-in"
    }
}

/// The one mail that has left went to this address. Returns its link.
#[track_caller]
pub fn mailed_link(world: &World, to: &str) -> String {
    let mails = world.mailbox.take();
    assert_eq!(mails.iter().map(|mail| mail.to.as_str()).collect::<Vec<_>>(), [to]);
    assert!(mails[0].tags.is_empty(), "a tagged mail would be shown as a club's message");
    link_in(&mails[0].body)
}

#[track_caller]
pub fn link_in(text: &str) -> String {
    text.split_whitespace().find(|word| word.starts_with("https://")).expect(text).to_owned()
}

/// Invites Zoë Müller to the demo club, and returns the link.
pub async fn invite(world: &World, admin: &Browser<'_>, email: &str) -> String {
    let sent = admin.press_and_confirm(ADMINS, "Invite", &[("name", "Zoë Müller"), ("email", email)]).await;
    sent.says(200, "The invitation is on its way.");
    mailed_link(world, email)
}

pub async fn reset_link(world: &World, email: &str) -> String {
    Browser::new(world, URL).press("/reset", "Send me a link", &[("email", email)]).await;
    mailed_link(world, email)
}

/// Makes the other club's admin an admin of this tenant too.
pub async fn add_other_admin(world: &World, tenant: &str, member: Option<String>) {
    demo::admin::appoint(&world.app, tenant, Admin { account: world.other.account.clone().into(), member })
        .await
        .unwrap();
}

pub struct Authenticator {
    pub seed: String,
    generator: Totp,
}

impl Authenticator {
    /// Turns two-step sign-in on.
    pub async fn enrol(world: &World, browser: &Browser<'_>, admin: &SignIn) -> Self {
        let page = browser.press(ACCOUNT, "Set up", &[]).await;
        let words = page.words();
        let seed = words.split_once("into the app: ").expect(&words).1.split(' ').next().unwrap().to_owned();
        let generator = totp_rs::Builder::new().with_secret(Secret::try_from_base32(&seed).unwrap()).build().unwrap();
        let phone = Self { seed, generator };
        let done =
            browser.submit(&page, "Turn on", &[("code", &phone.code(world)), ("password", &admin.password)]).await;
        done.says(200, "Two-step sign-in is on");
        phone
    }

    pub fn code(&self, world: &World) -> String {
        self.generator.generate(world.now().as_second().unsigned_abs()).to_string()
    }
}

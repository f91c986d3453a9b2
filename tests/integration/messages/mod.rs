//! Messages, their delivery, and waivers.

mod delivery;
mod feedback;
mod gate;
mod guardians;
mod large;
mod merge_fields;
mod pages;
pub mod people;
mod senders;
mod stopping;
mod waivers;

use serde_json::{Value, json};
use shared::club::messages::admin::SetOptOut;
use shared::club::messages::{Channel, Stop};
use shared::club::roster::Member;
use shared::engine::action::{About, Change, Permission, Reader, Risk};
use shared::engine::pipeline::Plan;
use shared::platform::mail::Mail;

use crate::support::{URL, World};

const SEND: &str = "message_send";
const WEI: &str = "wei.chen@demo.example";
const PRIYA: &str = "priya.patel@demo.example";
const ADULTS: [&str; 6] = ["Wei Chen", "Priya Patel", "Zoë Müller", "José Álvarez", "Siobhán O'Brien", "Alex Rivera"];

async fn ids(world: &World, names: &[&str]) -> Vec<String> {
    futures_util::future::join_all(names.iter().map(|name| world.member_id(name))).await
}

/// The arguments of an email about these members.
async fn note(world: &World, names: &[&str], body: &str) -> Value {
    json!({ "member_ids": ids(world, names).await, "subject": "A note", "body": body })
}

async fn preview(world: &World, action: &str, arguments: &Value) -> String {
    world.call(action, arguments.clone()).await.ok()["preview"].to_string()
}

/// Runs the worker, and returns what left, by address.
pub async fn delivered(world: &World) -> Vec<Mail> {
    world.work().await;
    let mut mails = world.mailbox.take();
    mails.sort_by(|a, b| a.to.cmp(&b.to));
    mails
}

async fn addresses(world: &World) -> Vec<String> {
    delivered(world).await.into_iter().map(|mail| mail.to).collect()
}

/// What messages_list says of each recipient.
async fn outcomes(world: &World) -> Vec<String> {
    let list = world.lookup("messages_list", json!({})).await;
    let outcome = |row: &Value| {
        let reason = row["reason"].as_str().map(|reason| format!(" ({reason})")).unwrap_or_default();
        format!("{}: {}{reason}", row["to"].as_str().unwrap(), row["status"].as_str().unwrap())
    };
    list["messages"].as_array().unwrap().iter().map(outcome).collect()
}

pub fn link_in(mail: &Mail, path: &str) -> String {
    let start = format!("{URL}/{path}/");
    mail.body.split_whitespace().find(|word| word.starts_with(&start)).expect(&mail.body).to_owned()
}

async fn opt_out(world: &World, member: &str, channel: Channel, stop: Stop) {
    world.apply(&SetOptOut { member: member.to_owned(), channel, stop, lift: false }).await;
}

/// Sets a field that the product derives.
async fn edit_member(world: &World, name: &'static str, edit: impl Fn(&mut Member) + Send + Sync + 'static) {
    world.apply(&EditMember(name, Box::new(edit))).await;
}

struct EditMember(&'static str, Box<dyn Fn(&mut Member) + Send + Sync>);

impl Change for EditMember {
    const ABOUT: About = About::new("test_setup", "Set up a test", Risk::ChangesData, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> shared::Result<()> {
        plan.edit(club.roster().await?.find_member(self.0)?, &self.1)
    }
}

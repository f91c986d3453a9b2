//! Sharing the senders' rates among all workers and clubs, notices first.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::Channel;
use crate::platform::store::Signal;
use crate::{App, Result};

const CLOCK_POLL: Duration = Duration::from_millis(100);
const CLOCK_POLLS: usize = 11;

/// Takes one of this second's places at the sender. If there is none, it returns the time to try again.
pub(super) async fn take_place(
    app: &App,
    channel: Channel,
    rate: Option<u32>,
    is_notice: bool,
) -> Result<Option<Timestamp>> {
    let Some(rate) = rate else { return Ok(None) };
    let now = app.clock.now();
    let counter = format!("pace#{}#{}", sender(channel), now.as_second());
    if app.store.add_to_counter(&counter, 1, now + SignedDuration::from_mins(1)).await? <= u64::from(rate) {
        return Ok(None);
    }
    if is_notice {
        notices_wait(channel).raise(&app.store).await?;
    }
    Ok(Some(next_second(app, now).await))
}

/// For a mailing: the time to try again, if a notice has just found no place.
pub(super) async fn give_way(app: &App, channel: Channel) -> Result<Option<Timestamp>> {
    let is_awaited = notices_wait(channel).is_raised(&app.store).await?;
    Ok(if is_awaited { Some(next_second(app, app.clock.now()).await) } else { None })
}

/// It waits the second out, since nothing else would wake a worker so soon.
async fn next_second(app: &App, now: Timestamp) -> Timestamp {
    for _ in (0..CLOCK_POLLS).take_while(|_| app.clock.now() == now) {
        tokio::time::sleep(CLOCK_POLL).await;
    }
    now + SignedDuration::from_secs(1)
}

fn notices_wait(channel: Channel) -> Signal {
    Signal(format!("notices-wait#{}", sender(channel)))
}

fn sender(channel: Channel) -> &'static str {
    match channel {
        Channel::Email => "mail",
        Channel::Sms => "texts",
    }
}

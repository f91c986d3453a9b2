//! The menu around a tenant's pages.

use maud::{Markup, html};
use shared::engine::tenant::TenantKind;

use super::page::brand;
use super::{TenantAdmin, ui, with_query};

/// Its text, and the paths below the home page that belong to it. It leads to the first.
type Link = (&'static str, &'static [&'static str]);

struct Menu {
    daily: &'static [Link],
    /// Folded away until one of them is open.
    settings: &'static [Link],
}

const CLUB: Menu = Menu {
    daily: &[
        ("Dashboard", &[""]),
        ("Members", &["/members", "/groups"]),
        ("Schedule", &["/schedule"]),
        ("Money", &["/invoices", "/memberships"]),
        ("Messages", &["/messages"]),
        ("Reports", &["/reports", "/results", "/files"]),
        ("Approvals", &["/approvals"]),
        ("Activity", &["/activity"]),
    ],
    settings: &[
        ("Connections", &["/settings/connections"]),
        ("Assistant", &["/settings/assistant"]),
        ADMINS,
        ("Plans", &["/settings/plans"]),
        ("Payments", &["/settings/payments"]),
        ("Waiver", &["/settings/waiver"]),
        IMPORT,
        EXPORT,
        ACCOUNT,
    ],
};

const ORGANISATION: Menu = Menu {
    daily: &[
        ("Overview", &[""]),
        ("Clubs", &["/clubs"]),
        ("Contacts", &["/contacts"]),
        ("Donations", &["/donations"]),
        ("Activity", &["/activity"]),
    ],
    settings: &[
        ("Organisation", &["/organisation"]),
        ("Integrations", &["/integrations"]),
        ADMINS,
        IMPORT,
        EXPORT,
        ACCOUNT,
    ],
};

const ADMINS: Link = ("Admins", &["/settings/admins"]);
const IMPORT: Link = ("Import", &["/import"]);
const EXPORT: Link = ("Export", &["/export"]);
const ACCOUNT: Link = ("Your account", &["/settings/account"]);

pub(super) struct Navigation {
    pub tenant_name: String,
    pub markup: Markup,
}

pub(super) fn of(admin: &TenantAdmin) -> Navigation {
    let tenant = admin.tenant();
    let home = admin.visit.home();
    let menu = if tenant.kind == TenantKind::Club { CLUB } else { ORGANISATION };
    let below_home = admin.visit.uri.path().strip_prefix(home);
    let is_here = |path: &&str| {
        let rest = below_home.and_then(|here| here.strip_prefix(*path));
        rest.is_some_and(|rest| rest.is_empty() || !path.is_empty() && rest.starts_with('/'))
    };
    let is_current = |(_, paths): &Link| paths.iter().any(is_here);
    let list = |links: &[Link]| {
        html! { ul { @for link @ (text, paths) in links {
            li { a href=(admin.url(&format!("{home}{}", paths[0]))) aria-current=[is_current(link).then_some("page")] { (text) } }
        } } }
    };
    let others: Vec<_> = admin.clubs.iter().map(|club| club.tenant()).filter(|club| club.id != tenant.id).collect();
    let markup = html! {
        header.sidebar {
            div.identity {
                a.brand href=(admin.url(home)) { (brand()) }
                p.tenant { (tenant.name) }
            }
            button.button.quiet.menu popovertarget="menu" { "Menu" }
            nav #menu popover aria-label="Main" {
                @if tenant.kind == TenantKind::Club {
                    form.field role="search" aria-label="The whole club" method="get" action={ (home) "/search" } {
                        (ui::hidden("club", &tenant.slug))
                        input type="search" name="q" aria-label="Search the club" placeholder="Search";
                    }
                }
                (list(menu.daily))
                details open[menu.settings.iter().any(is_current)] { summary { "Settings" } (list(menu.settings)) }
                @if !others.is_empty() {
                    p.heading { "Your other clubs" }
                    ul { @for club in others { li { a href=(with_query(home, &[("club", &club.slug)])) { (club.name) } } } }
                }
                (admin.sign_out(""))
            }
        }
    };
    Navigation { tenant_name: tenant.name.clone(), markup }
}

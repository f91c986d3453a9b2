//! The menu around a tenant's pages.

use maud::{Markup, html};
use shared::engine::tenant::TenantKind;

use super::page::brand;
use super::{TenantAdmin, with_query};

/// A heading, then each link's text and its path below the home page.
type Section = (&'static str, &'static [(&'static str, &'static str)]);

const CLUB: [Section; 3] = [
    (
        "",
        &[
            ("Dashboard", ""),
            ("Members", "/members"),
            ("Groups", "/groups"),
            ("Schedule", "/schedule"),
            ("Invoices", "/invoices"),
            ("Messages", "/messages"),
            ("Files", "/files"),
            ("Approvals", "/approvals"),
            ("Activity", "/activity"),
        ],
    ),
    DATA,
    (
        "Settings",
        &[
            ("Connections", "/settings/connections"),
            ("Assistant", "/settings/assistant"),
            ("Admins", "/settings/admins"),
            ("Plans", "/settings/plans"),
            ("Payments", "/settings/payments"),
            ("Waiver", "/settings/waiver"),
            ("Your account", "/settings/account"),
        ],
    ),
];

const ORGANISATION: [Section; 3] = [
    (
        "",
        &[
            ("Overview", ""),
            ("Clubs", "/clubs"),
            ("Contacts", "/contacts"),
            ("Donations", "/donations"),
            ("Activity", "/activity"),
        ],
    ),
    DATA,
    (
        "Settings",
        &[
            ("Organisation", "/organisation"),
            ("Integrations", "/integrations"),
            ("Admins", "/settings/admins"),
            ("Your account", "/settings/account"),
        ],
    ),
];

const DATA: Section = ("Data", &[("Import", "/import"), ("Export", "/export")]);

pub(super) struct Navigation {
    pub tenant_name: String,
    pub markup: Markup,
}

pub(super) fn of(admin: &TenantAdmin) -> Navigation {
    let (tenant, home) = (admin.tenant(), admin.visit.home());
    let sections = if tenant.kind == TenantKind::Club { CLUB } else { ORGANISATION };
    let below_home = admin.visit.uri.path().strip_prefix(home);
    let is_current =
        |path: &str| below_home.is_some_and(|here| here == path || !path.is_empty() && here.starts_with(path));
    let others: Vec<_> = admin.clubs.iter().map(|club| club.tenant()).filter(|club| club.id != tenant.id).collect();
    let markup = html! {
        header.sidebar {
            div.identity {
                a.brand href=(admin.url(home)) { (brand()) }
                p.tenant { (tenant.name) }
            }
            button.button.quiet.menu popovertarget="menu" { "Menu" }
            nav #menu popover aria-label="Main" {
                @for (heading, links) in sections {
                    @if !heading.is_empty() { p.heading { (heading) } }
                    ul { @for (text, path) in links {
                        li { a href=(admin.url(&format!("{home}{path}"))) aria-current=[is_current(path).then_some("page")] { (text) } }
                    } }
                }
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

//! What a principal may do, about whom, and with which private fields.

/// What an action needs of its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Permission {
    /// Members, groups, the schedule, results and shared files.
    Look,
    /// Invoices, payments and subscriptions.
    LookAtMoney,
    /// Totals over the whole club, its messages and its log.
    Reports,
    /// Members, families and groups.
    Roster,
    /// Creating, moving and cancelling classes.
    Schedule,
    Book,
    Door,
    Message,
    Money,
    Sign,
    /// Saving results and files.
    Records,
    Undo,
    /// Settings, admins, keys and apps; import, export, merging and erasure.
    Administer,
    /// One of the supporter API's scopes.
    Scope(&'static str),
}

//! The headings of member lists.

use crate::formats::sheet;
use crate::transfer::import::mapping::Field::*;
use crate::transfer::import::mapping::Part::{Email, FirstName, LastName, Name, Phone};
use crate::transfer::import::mapping::{Field, Meaning, OWN_EXPORT, SPREADSHEET, Source, Vocabulary};

/// Marks a private field of the club's own in an export, so that its name cannot be taken for another field's.
pub const CUSTOM_PREFIX: &str = "Custom: ";

pub(super) const WILD_APRICOT: Source = Source::new(
    "wild-apricot",
    "Wild Apricot",
    &["userid membershiplevel", "userid groupparticipation", "memberbundleidoremail"],
);
pub(super) const USA_FENCING: Source =
    Source::new("usa-fencing", "USA Fencing list", &["club1name", "member saber epee"])
        .with_idioms(&[("member", FencingId)]);
pub(super) const GOOGLE: Source = Source::new("google", "Google Contacts", &["email1value", "phone1value"]);

pub const SOURCES: &[Source] = &[
    OWN_EXPORT,
    WILD_APRICOT,
    USA_FENCING,
    GOOGLE,
    Source::new("mindbody", "Mindbody", &["clientid", "nickname id mobilephone"]),
    Source::new("teamsnap", "TeamSnap", &["p1email", "p1firstname", "p1name"]),
    Source::new("mailchimp", "Mailchimp", &["emailaddress tags", "emailaddress optintime"]),
    SPREADSHEET,
];

pub(in crate::transfer::import) static VOCABULARY: Vocabulary =
    Vocabulary { meanings: MEANINGS, sources: SOURCES, by_pattern, leftover };

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    Meaning(Ignore, "Ignore", "lastcheckin administrationaccess isadmin admin"),
    Meaning(Custom, "Private field", "notes note comments gender nickname middlename"),
    Meaning(Person(Name), "Name", "name fullname membername fencername studentname playername athletename childname \
        clientname displayname fencer student player athlete child member"),
    Meaning(Person(FirstName), "First name", "firstname first givenname forename fname playerfirstname vorname prenom"),
    Meaning(Person(LastName), "Last name", "lastname last surname familyname lname playerlastname nachname"),
    Meaning(Person(Email), "Email", "email emailaddress email1value email1 primaryemail contactemail memberemail mail"),
    Meaning(Person(Phone), "Phone", "mobilephone mobile cellphone cell mobilenumber phone phonenumber phonenumbers \
        phones phone1value phone1 telephone tel homephone"),
    Meaning(Birthday, "Birthday", "birthday birthdate dateofbirth dob born"),
    Meaning(Address(0), "Address", "address streetaddress street address1 addressline1 homeaddress mailingaddress \
        address1street address1formatted"),
    Meaning(Address(1), "Address line 2", "address2 addressline2"),
    Meaning(Address(2), "City", "city town address1city"),
    Meaning(Address(3), "State", "state province stateprovince county address1region"),
    Meaning(Address(4), "Postal code", "postalcode postcode zip zipcode address1postalcode"),
    Meaning(Address(5), "Country", "country address1country"),
    Meaning(Status, "Status", "membershipstatus status memberstatus"),
    Meaning(Archived, "Archived", "archived"),
    Meaning(Plan, "Membership type", "membershiptype membershiplevel membershipplan plan"),
    Meaning(Joined, "Joined", "joined membersince joindate datejoined joinedon startdate"),
    Meaning(FencingId, "USA Fencing ID", "usafencingid usafencingnumber usafencing usafencingmember usfanumber usfaid \
        usfa usafid"),
    Meaning(Waiver, "Waiver signed", "waiversigned waiverdate waiversignedon"),
    Meaning(Groups, "Groups", "groups group groupparticipation tags labels groupmembership team teams squad"),
    Meaning(Family, "Family", "memberbundleidoremail familyid family householdid household"),
    Meaning(Parent(0, Name), "Parent 1 name", ""),
    Meaning(Parent(0, FirstName), "Parent 1 first name", ""),
    Meaning(Parent(0, LastName), "Parent 1 last name", ""),
    Meaning(Parent(0, Email), "Parent 1 email", ""),
    Meaning(Parent(0, Phone), "Parent 1 phone", ""),
    Meaning(Parent(1, Name), "Parent 2 name", ""),
    Meaning(Parent(1, FirstName), "Parent 2 first name", ""),
    Meaning(Parent(1, LastName), "Parent 2 last name", ""),
    Meaning(Parent(1, Email), "Parent 2 email", ""),
    Meaning(Parent(1, Phone), "Parent 2 phone", ""),
    Meaning(Relatives, "Relatives (our export)", "clubofficerelatives"),
    Meaning(Subscribed, "Subscribed to emails", "subscribedtoemails subscribed"),
    Meaning(Club, "Club (to filter by)", "club1name club2name"),
    Meaning(SourceId, "ID in the source", "id userid clientid memberid membernumber memberno"),
    Meaning(OwnId, "Club Office ID", "clubofficeid"),
];

/// The source that a heading such as `Wild Apricot ID` names.
pub(super) fn source_named(key: &str) -> Option<&'static Source> {
    let name = key.strip_suffix("id")?;
    SOURCES.iter().find(|source| sheet::key(source.label) == name)
}

fn by_pattern(key: &str) -> Option<(Field, usize)> {
    const PARENTS: [&str; 2] = [
        "parentguardian1 parent1 guardian1 p1 contact1 parentguardian parent guardian mother",
        "parentguardian2 parent2 guardian2 p2 contact2 father",
    ];
    if source_named(key).is_some() {
        return Some((SourceId, 0));
    }
    let prefixes =
        (0..).zip(PARENTS).flat_map(|(slot, prefixes)| prefixes.split(' ').map(move |prefix| (slot, prefix)));
    prefixes.filter_map(|(slot, prefix)| Some((slot, key.strip_prefix(prefix)?))).find_map(|(slot, rest)| {
        // The s is that of "Parent's email".
        match VOCABULARY.listed(rest).or_else(|| VOCABULARY.listed(rest.strip_prefix('s')?)) {
            Some((Person(part), rank)) => Some((Parent(slot, part), rank)),
            _ => rest.is_empty().then_some((Parent(slot, Name), usize::MAX)),
        }
    })
}

/// Unknown columns are kept as private fields, but not secrets, nor what tracks a person.
fn leftover(key: &str) -> Field {
    const WITHIN: [&str; 7] =
        ["password", "socialsecurity", "creditcard", "cardnumber", "ipaddress", "optin", "confirmip"];
    const WHOLE: &str = "ip ssn cvv pin iban accountnumber routingnumber latitude longitude gmtoff dstoff timezone cc \
        region location leid euid confirmtime lastchanged memberrating photo email1label email2label phone1label \
        phone2label address1label";
    let is_dropped = WITHIN.iter().any(|word| key.contains(word)) || WHOLE.split_whitespace().any(|word| word == key);
    if key.is_empty() || is_dropped && !key.starts_with("custom") { Ignore } else { Custom }
}

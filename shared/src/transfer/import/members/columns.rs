//! The headings of member lists, in English, German, French and Spanish.

use super::judge::judge;
use crate::formats::sheet;
use crate::transfer::import::mapping::Field::*;
use crate::transfer::import::mapping::Part::{Email, FirstName, LastName, Name, Phone, SecondSurname};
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

pub(in crate::transfer::import) static VOCABULARY: Vocabulary = Vocabulary {
    meanings: MEANINGS,
    sources: SOURCES,
    by_pattern,
    leftover,
    judge,
    needs: &[&[Person(Name), Person(FirstName), Person(LastName)]],
    shown: &["Name", "Birthday", "Family"],
};

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    Meaning(Ignore, "Ignore", "lastcheckin administrationaccess isadmin admin private priority sensitivity \
        emailtype emaildisplayname"),
    Meaning(Custom, "Private field", "notes note comments gender sex nickname middlename title role anniversary \
        renewaldue renewaldate expiration expires expiry expirydate lastlogin lastvisit lastupdated creationdate \
        levellastchanged profilelastupdated renewaldatelastchanged competitive weapon rating school lefthanded \
        unsubreason unsubcampaigntitle unsubcampaignid unsubreasonother memberrole placeofbirth birthplace \
        bemerkung bemerkungen notizen geschlecht anrede titel geburtsort waffe \
        remarques commentaire sexe civilite lieudenaissance arme notas observaciones sexo lugardenacimiento arma"),
    Meaning(Person(Name), "Name", "name fullname membername fencername studentname playername athletename childname \
        childsname clientname participantname displayname fencer student player athlete child participant member \
        lastfirst vollstandigername namevorname teilnehmer mitglied kind nomcomplet nometprenom nom adherent membre enfant \
        nombrecompleto nombreyapellidos nombre alumno socio"),
    Meaning(Person(FirstName), "First name", "firstname first givenname given forename fname playerfirstname \
        childfirstname childsfirstname studentfirstname vorname rufname prenom prenoms nombredepila"),
    Meaning(Person(LastName), "Last name", "lastname last surname familyname lname playerlastname childlastname \
        childslastname studentlastname nachname familienname zuname nomdefamille apellidos apellido primerapellido \
        apellido1 apellidopaterno"),
    Meaning(Person(SecondSurname), "Second surname", "segundoapellido apellido2 apellidomaterno"),
    Meaning(Person(Email), "Email", "email emailaddress email1value email1 primaryemail contactemail memberemail mail \
        emailadresse mailadresse courriel adresseemail adressemail correoelectronico correo homeemail personalemail \
        emailprivat workemail email2 email2value email2address email3address"),
    Meaning(Person(Phone), "Phone", "mobilephone mobile cellphone cell mobilenumber handy mobil mobiltelefon \
        telefonmobil handynummer portable telephoneportable movil telefonomovil celular phone phonenumber \
        phonenumbers phones phone1value phone1 primaryphone telephone tel telefon telefonnummer telefono homephone \
        telefonprivat festnetz telephonefixe telefonofijo phone2 phone2value workphone businessphone"),
    Meaning(Birthday, "Birthday", "birthday birthdate dateofbirth dob born geburtsdatum geburtstag gebdatum geboren \
        geb datedenaissance datenaissance naissance nele neele fechadenacimiento fechanacimiento nacimiento \
        birthyear yearofbirth yob geburtsjahr jahrgang anneedenaissance anodenacimiento"),
    Meaning(Age, "Age", "age alter edad"),
    Meaning(Address(0), "Address", "address streetaddress street address1 addressline1 homeaddress homestreet \
        mailingaddress address1street address1formatted adresse strasse anschrift rue direccion domicilio calle"),
    Meaning(Address(1), "Address line 2", "address2 addressline2 homestreet2 adresszusatz complementdadresse"),
    Meaning(Address(2), "City", "city town address1city homecity ort wohnort stadt ville commune ciudad localidad \
        poblacion"),
    Meaning(Address(3), "State", "state province stateprovince county address1region homestate bundesland kanton \
        provincia"),
    Meaning(Address(4), "Postal code", "postalcode postcode zip zipcode address1postalcode homepostalcode plz \
        postleitzahl codepostal codigopostal cp"),
    Meaning(Address(5), "Country", "country address1country homecountry homecountryregion land pays pais"),
    Meaning(Status, "Status", "membershipstatus status memberstatus mitgliedsstatus mitgliederstatus statut estado"),
    Meaning(Archived, "Archived", "archived archiviert archive archivado"),
    Meaning(Plan, "Membership type", "membershiptype membershiplevel membershipplan plan mitgliedsart beitragsart \
        typedadhesion formule tipodesocio"),
    Meaning(Joined, "Joined", "joined membersince joindate datejoined joinedon startdate eintritt eintrittsdatum \
        mitgliedseit datedadhesion datedinscription membredepuis fechadealta fechaalta sociodesde"),
    Meaning(Left, "Date left", "dateleft leftdate lefton leavingdate dateofleaving austritt austrittsdatum \
        ausgetretenam datededepart datedesortie fechadebaja fechabaja"),
    Meaning(FencingId, "USA Fencing ID", "usafencingid usafencingnumber usafencing usafencingmember usfanumber usfaid \
        usfa usafid"),
    Meaning(Waiver, "Waiver signed", "waiversigned waiverdate waiversignedon"),
    Meaning(Groups, "Groups", "groups group groupparticipation tags labels groupmembership categories team teams squad \
        gruppen gruppe mannschaft groupes groupe equipe grupos grupo equipo"),
    Meaning(Family, "Family", "memberbundleidoremail familyid family householdid household familie haushalt famille \
        foyer familia"),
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
    Meaning(YearGroups, "Birth-year groups (our export)", "clubofficebirthyeargroups"),
    Meaning(Version, "Version (our export)", "clubofficeversion"),
    Meaning(Subscribed, "Subscribed to emails", "subscribedtoemails subscribed newsletter emailoptin optin \
        marketingoptin marketingconsent emailconsent emailmarketingstatus infolettre boletin"),
    Meaning(Unsubscribed, "Unsubscribed", "unsubscribed unsubtime cleantime optout optedout emailoptout donotemail \
        donotcontact keinewerbung desabonne desinscrit"),
    Meaning(Club, "Club (to filter by)", "club1name club2name"),
    Meaning(SourceId, "ID in the source", "id userid clientid memberid membernumber memberno \
        mitgliedsnummer mitgliedsnr mitgliedernummer numerodadherent numerodesocio"),
    Meaning(OwnId, "Club Office ID", "clubofficeid"),
];

/// The source that a heading such as `Wild Apricot ID` names.
pub(super) fn source_named(key: &str) -> Option<&'static Source> {
    let name = key.strip_suffix("id")?;
    SOURCES.iter().find(|source| sheet::key(source.label) == name)
}

fn by_pattern(key: &str) -> Option<(Field, usize)> {
    const PARENTS: [&str; 2] = [
        "parentguardian1 parent1 guardian1 p1 contact1 parentguardian parent guardian mother mum mom \
         erziehungsberechtigter1 erziehungsberechtigter erziehungsberechtigte elternteil1 elternteil eltern mutter \
         responsablelegal1 responsablelegal responsable1 responsable tuteur mere tutor1 tutorlegal tutor madre",
        "parentguardian2 parent2 guardian2 p2 contact2 father dad erziehungsberechtigter2 elternteil2 vater \
         responsablelegal2 responsable2 pere tutor2 padre",
    ];
    /// As in "Name of parent" and "Nom de la mère".
    const JOINS: [&str; 8] = ["", "of", "der", "des", "du", "de", "dela", "del"];
    if source_named(key).is_some() {
        return Some((SourceId, 0));
    }
    if ["emergency", "notfall", "urgence", "emergencia"].iter().any(|word| key.contains(word)) {
        return Some((Custom, 0));
    }
    let words = (0..).zip(PARENTS).flat_map(|(slot, words)| words.split_whitespace().map(move |word| (slot, word)));
    words.into_iter().find_map(|(slot, word)| {
        if key == word {
            return Some((Parent(slot, Name), usize::MAX));
        }
        // The s is that of "Parent's email".
        let after = key.strip_prefix(word).into_iter().flat_map(|rest| [Some(rest), rest.strip_prefix('s')]);
        let before = key.strip_suffix(word).into_iter().flat_map(|rest| JOINS.map(|join| rest.strip_suffix(join)));
        after.chain(before).flatten().find_map(|rest| match VOCABULARY.listed(rest)? {
            (Person(part), rank) if part != SecondSurname => Some((Parent(slot, part), rank)),
            _ => None,
        })
    })
}

/// Unknown columns are kept as private fields, but not secrets, nor what tracks a person.
fn leftover(key: &str) -> Field {
    const WITHIN: &str = "password passwort motdepasse contrasena socialsecurity governmentid creditcard cardnumber \
        kontonummer ahvnummer ipaddress optinip optintime confirmip";
    const WHOLE: &str = "ip ssn cvv pin iban bic accountnumber routingnumber latitude longitude gmtoff dstoff timezone \
        cc region location leid euid confirmtime lastchanged memberrating photo email1label email2label phone1label \
        phone2label address1label";
    let is_dropped =
        WITHIN.split_whitespace().any(|word| key.contains(word)) || WHOLE.split_whitespace().any(|word| word == key);
    if key.is_empty() || is_dropped && !key.starts_with("custom") { Ignore } else { Custom }
}

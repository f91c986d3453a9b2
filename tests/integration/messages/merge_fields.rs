use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shared::club::messages::{Field, Template};

fn settings() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(settings())]

    #[test]
    fn fields_are_filled_once_and_all_else_is_kept(
        pieces in prop::collection::vec(("[^{]{0,8}", prop::sample::select(&Field::TYPED[..]), any::<bool>()), 0..6),
        value in r"(\{\{name\}\}|\{\{pay_link\}\}|[{}a ]){0,5}",
    ) {
        let (mut typed, mut expected) = (String::new(), String::new());
        for (words, field, is_shouted) in pieces {
            let name = if is_shouted { format!(" {} ", field.name().to_uppercase()) } else { field.name().to_owned() };
            typed += &format!("{words}{{{{{name}}}}}");
            expected += &format!("{words}<{}:{value}>", field.name());
        }
        let filled = Template::parse(&typed).unwrap().fill(|field| format!("<{}:{value}>", field.name()));
        prop_assert_eq!(filled, expected);
    }

    #[test]
    fn any_text_is_refused_with_advice_or_reads_back_the_same(typed in r"(\{\{|\}\}|\{|\}|\{\{club\}\}|name|é| ){0,8}") {
        match Template::parse(&typed) {
            Ok(template) => {
                prop_assert!(!template.fill(|_| "x".to_owned()).contains("{{"));
                prop_assert_eq!(Template::parse(&template.to_string()).unwrap(), template);
            }
            Err(error) => prop_assert!(error.for_models().contains("merge field")),
        }
    }

    #[test]
    fn a_value_in_the_products_wording_stays_text(value in r"(\{\{|\}\}|balance|class| ){0,6}") {
        let template = Template::with("{{class}} at {{club}}", &[("class", &value)]).unwrap();
        prop_assert_eq!(template.fill(|_| "Hudson".to_owned()), format!("{value} at Hudson"));
    }
}

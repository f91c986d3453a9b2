//! Awkward values in every argument of every action. None may be our failure.

use jiff::SignedDuration;

use crate::support::World;
use crate::support::awkward::variants;

/// The suite tries a seeded sample; `HOSTILE_INPUTS=1000` tries them all.
#[tokio::test]
async fn no_argument_causes_a_panic_or_a_500() {
    let most = std::env::var("HOSTILE_INPUTS").map_or(20, |most| most.parse().unwrap());
    let (world, mut random) = (World::for_examples().await, fastrand::Rng::with_seed(1));
    let (mut tried, mut failures) = (0, Vec::new());
    for action in world.each_action() {
        let mut inputs = variants(action.input_schema(), &world.example(action).await);
        random.shuffle(&mut inputs);
        for input in inputs.iter().take(most) {
            world.advance(SignedDuration::from_secs(1));
            let call = tokio::spawn(world.action(&world.club.keys.test, action.about.name, input).send());
            if !call.await.is_ok_and(|reply| matches!(reply.status, 200 | 400 | 403 | 404 | 409 | 413)) {
                failures.push(format!("{} {:.200}", action.about.name, input.to_string()));
            }
            tried += 1;
        }
    }
    println!("{tried} inputs tried");
    assert_eq!(failures, [""; 0]);
}

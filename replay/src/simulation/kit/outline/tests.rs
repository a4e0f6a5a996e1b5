use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{complete, read, write};
use crate::simulation::{Choices, Form, Node};

/// Chance alone, with no match to take samples from.
struct Dice(u64);

impl Choices for Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound.max(1)
    }

    fn sample(&mut self, _: &str, _: &str, _: bool) -> Option<Vec<Node>> {
        None
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Plain {
    Unit,
    Wide(u128, i128),
    Named { at: [f32; 2], letter: char, text: Option<String>, map: BTreeMap<u8, i8> },
    Nested(Vec<Plain>),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type")]
enum Tagged {
    Wait,
    Walk { steps: u8 },
    Cast { spell: u16, is_loud: bool },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Number(u8),
    Flag(bool),
    Order(Tagged),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Flat {
    player: u8,
    #[serde(flatten)]
    order: Tagged,
}

fn outline(value: &impl Serialize) -> Vec<Node> {
    let mut nodes = Vec::new();
    write(value, &mut nodes).unwrap();
    nodes
}

/// What 300 tries make of a draft. Each value must also survive its own outline.
fn made<T: Serialize + DeserializeOwned + PartialEq + Debug>(draft: &[Node]) -> String {
    let mut dice = Dice(1);
    let values = (0..300).filter_map(|_| complete::<T>(draft.to_vec(), &mut dice));
    let checked = values.inspect(|it| assert_eq!(&read::<T>(&outline(it)).unwrap(), it));
    format!("{:?}", checked.map(|value| format!("{value:?}")).collect::<BTreeSet<_>>())
}

fn with_unknown_tag(value: &impl Serialize) -> Vec<Node> {
    let mut draft = outline(value);
    draft.iter_mut().find(|it| it.form == Form::Text("Wait".into())).unwrap().form =
        Form::Text("?".into());
    draft
}

#[test]
fn every_variant_is_made_of_a_blank() {
    let blank = [Node::new("", Form::Blank)];
    let all = made::<Plain>(&blank) + &made::<Untagged>(&blank);
    for variant in ["Unit", "Wide(", "Named {", "Nested([N", "Number(", "Flag("] {
        assert!(all.contains(variant), "{variant}");
    }
}

#[test]
fn one_variant_of_a_tagged_enum_leads_to_the_others() {
    let flat = Flat { player: 1, order: Tagged::Wait };
    for all in
        [made::<Tagged>(&with_unknown_tag(&Tagged::Wait)), made::<Flat>(&with_unknown_tag(&flat))]
    {
        assert!(all.contains("Walk {") && all.contains("Cast {"), "{all}");
    }
}

#[test]
fn a_marked_or_flattened_container_has_one_outline() {
    #[derive(Serialize)]
    struct Bag {
        #[serde(with = "crate::encoding::unordered")]
        marked: Vec<u8>,
        #[serde(flatten)]
        rest: HashMap<String, u8>,
    }
    let [one, other] = [vec![1, 2, 3], vec![3, 1, 2]].map(|marked| {
        outline(&Bag { marked, rest: (0..50).map(|it| (format!("key{it}"), it)).collect() })
    });
    assert_eq!(one, other);
}

#[test]
fn a_hash_container_has_one_outline() {
    let containers =
        || ((0..50).zip(50..100).collect::<HashMap<u8, u8>>(), (0..50).collect::<HashSet<u8>>());
    assert_eq!(outline(&containers()), outline(&containers()));
    assert_eq!(
        read::<(HashMap<u8, u8>, HashSet<u8>)>(&outline(&containers())).unwrap(),
        containers()
    );
}

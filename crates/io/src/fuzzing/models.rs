//! The reader of models. Each checksum is made to match, and a model that loads must work.

use super::edited;
use crate::items::{Edge, Features, OutsideScore, Record, from_records};
use labelprune_core::items::{Examples, Graph, Items, Scores, Texts, Truth};
use labelprune_core::labels::Naming;
use labelprune_core::model::{Fit, Model, Settings, Wording};
use labelprune_core::rules::cut::Cut;
use labelprune_core::sparse::{Entry, Matrix};
use labelprune_core::store::{LabelKeys, NameTable, file};
use labelprune_core::{Input, Unwatched};
use std::io::Read;
use std::sync::LazyLock;

static TRAINED: LazyLock<(Items, Vec<u8>)> = LazyLock::new(|| {
    let names = ["red", "green", "blue", "red apple", "green apple", "blue sky", "sky", "apples"];
    let (labels, mut queries) =
        (LabelKeys::sorted(&names[..3].iter().copied().collect()).0, NameTable::default());
    names[..3].iter().for_each(|name| _ = queries.intern(name));
    let matrix = Matrix::from_fn((8, 3), |item, row| {
        row.extend((0..3).filter(|id| id % 3 != item as u32 % 4).map(|id| Entry::new(id, 1.0)))
    });
    let items = Items {
        names: names.into_iter().collect(),
        graph: Some(Graph { queries: queries.into_strings(), edges: matrix.clone() }),
        texts: Some(Texts { strings: names.into_iter().collect(), indices: (0..8).map(Some).collect() }),
        features: Some(matrix.clone()),
        feature_length: None,
        scores: vec![Scores { labels: labels.clone(), ranked: matrix.clone() }],
    };
    let (examples, mut bytes) =
        (Examples { labels, truth: Truth::new(matrix, None), ..Examples::default() }, Vec::new());
    Fit {
        encoder: None,
        cache: &labelprune_core::encoder::NoCache,
        items: &items,
        examples: &examples,
        others: &[],
        drop: &[],
        settings: &Settings::default(),
        watch: &Unwatched,
    }
    .run()
    .and_then(|new| new.assess(None).model.write(&mut bytes))
    .expect("the sample trains");
    (items, bytes)
});

fn load(sample: &[u8], edits: &[u8]) -> Option<Model> {
    let mut bytes = edited(&sample[..sample.len() - size_of::<u64>()], edits);
    bytes.extend(file::checksum(&bytes).to_le_bytes());
    Model::from_bytes(&bytes).ok()
}

/// Uses a model in every way, and returns whether it took the items.
fn exercise(model: &Model, items: &Items, rows: &[u32]) -> bool {
    _ = model.summary();
    _ = model.verdicts().by_harm();
    _ = model.substitutions(3);
    _ = model.select(Some(Cut::Precision(0.1)), &[]);
    let (Ok(binding), Ok(selection)) = (model.bind(items), model.select(None, &[])) else { return false };
    let mut labeller = model.labeller();
    for &row in rows {
        labeller.explain(
            &binding,
            row,
            &selection,
            None,
            3,
            Wording { naming: &Naming::own(model.labels()), roles: model.roles() },
        );
        model.recognise(&binding, row);
    }
    true
}

/// A small model that is trained now, on every input.
pub fn model(edits: &[u8]) -> bool {
    let (items, sample) = &*TRAINED;
    load(sample, edits).is_some_and(|model| exercise(&model, items, &[3, 7]))
}

fn unpacked(packed: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    bzip2::read::BzDecoder::new(packed).read_to_end(&mut bytes).expect("a saved model is whole");
    bytes
}

/// Tries a saved model on an item that has each of its inputs.
fn saved(sample: &[u8], edits: &[u8]) -> bool {
    let Some(model) = load(sample, edits).filter(|model| model.prepare().is_ok()) else { return false };
    let has = |input| model.inputs().contains(&input);
    let label = model.labels().keys.iter().next().unwrap_or_default();
    let record = Record {
        name: "Green_tea".into(),
        text: has(Input::Texts).then(|| format!("Green tea, and {label}")),
        queries: has(Input::Graph).then(|| vec![Edge { query: label.into(), weight: None }]),
        features: has(Input::Features).then(|| Features::Sparse(vec![Entry::new(1, 0.5)])),
        scores: has(Input::Scores)
            .then(|| vec![OutsideScore { classifier: 0, label: label.into(), score: None }]),
    };
    // A damaged count must not have us make a table for each of a billion classifiers.
    let classifiers = model.score_files().min(8);
    from_records(&[record], classifiers).is_ok_and(|items| exercise(&model, &items, &[0]))
}

/// A model of format 1, which is migrated.
pub fn model_1(edits: &[u8]) -> bool {
    static SAMPLE: LazyLock<Vec<u8>> =
        LazyLock::new(|| unpacked(include_bytes!("../../../../tests/models/1/everything/model.lp.bz2")));
    saved(&SAMPLE, edits)
}

/// A model of format 2.
pub fn model_2(edits: &[u8]) -> bool {
    static SAMPLE: LazyLock<Vec<u8>> =
        LazyLock::new(|| unpacked(include_bytes!("../../../../tests/models/2/everything/model.lp.bz2")));
    saved(&SAMPLE, edits)
}

/// A model that holds an encoder.
pub fn model_encoder(edits: &[u8]) -> bool {
    static SAMPLE: LazyLock<Vec<u8>> =
        LazyLock::new(|| unpacked(include_bytes!("../../../../tests/models/2/encoder/model.lp.bz2")));
    saved(&SAMPLE, edits)
}

//! The demo's data: a generated encyclopedia of landmarks.
//!
//! People search by kind, country, style and town, so those categories travel well over the click
//! graph. Nobody searches by founding year or by an editor's note, so those do not.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use std::collections::HashSet;

const PAGES: usize = 5000;
const LABELLED: usize = 2000;

/// Each kind's name, its plural, its parent category, and words that its pages tend to use.
#[rustfmt::skip]
const KINDS: [(&str, &str, &str, [&str; 4]); 16] = [
    ("Lighthouse", "Lighthouses", "Maritime structures", ["lantern", "keeper", "reef", "beacon"]),
    ("Castle", "Castles", "Fortifications", ["moat", "siege", "keep", "battlements"]),
    ("Cathedral", "Cathedrals", "Religious buildings", ["nave", "bishop", "choir", "spire"]),
    ("Bridge", "Bridges", "Transport structures", ["arch", "span", "river", "toll"]),
    ("Abbey", "Abbeys", "Religious buildings", ["cloister", "monks", "choir", "refectory"]),
    ("Windmill", "Windmills", "Industrial heritage", ["sails", "grain", "miller", "millstone"]),
    ("Theatre", "Theatres", "Cultural venues", ["stage", "balcony", "premiere", "audience"]),
    ("Library", "Libraries", "Cultural venues", ["manuscripts", "shelves", "readers", "archive"]),
    ("Observatory", "Observatories", "Scientific sites", ["telescope", "dome", "comet", "meridian"]),
    ("Harbour", "Harbours", "Maritime structures", ["quay", "ships", "breakwater", "beacon"]),
    ("Palace", "Palaces", "Residences", ["ballroom", "court", "gallery", "fountain"]),
    ("Aqueduct", "Aqueducts", "Transport structures", ["arch", "channel", "spring", "cistern"]),
    ("Brewery", "Breweries", "Industrial heritage", ["barley", "cellar", "casks", "grain"]),
    ("Citadel", "Citadels", "Fortifications", ["garrison", "siege", "ramparts", "cannon"]),
    ("Garden", "Gardens", "Scientific sites", ["glasshouse", "orchids", "fountain", "hedges"]),
    ("Manor", "Manors", "Residences", ["estate", "stables", "orchard", "gallery"]),
];
const COUNTRIES: &str = "Italy France Spain Norway Portugal Ireland Poland Greece Denmark Austria Belgium Sweden \
    Croatia Hungary Estonia Scotland Wales Finland Malta Iceland";
const STYLES: [&str; 6] = ["Gothic", "Baroque", "Renaissance", "Romanesque", "Neoclassical", "Modernist"];
const TOWN_STARTS: &str =
    "Al Bel Cor Dun El Fen Gal Har Is Kel Lor Mar Nor Os Pen Quar Ros Sel Tor Ul Val Wen Yar Zel";
const TOWN_MIDDLES: [&str; 5] = ["", "a", "en", "i", "or"];
const TOWN_ENDS: &str = "wick mere ford holm dale stead vik berg mont cove ton field";
const PREFIXES: [&str; 6] = ["", "Old ", "New ", "Great ", "Upper ", "Lower "];
const NOTES: [&str; 4] =
    ["Pages needing photographs", "Pages with broken links", "Featured pages", "Pages to be merged"];

/// The demo's files, by name. `answers.tsv` holds the categories of the pages left unlabelled.
pub(crate) fn generate() -> [(&'static str, String); 5] {
    let mut random = ChaCha8Rng::seed_from_u64(1452);
    let countries: Vec<&str> = COUNTRIES.split_whitespace().collect();
    let mut towns: Vec<String> = (TOWN_STARTS.split(' '))
        .flat_map(|start| {
            TOWN_MIDDLES
                .iter()
                .flat_map(move |middle| TOWN_ENDS.split(' ').map(move |end| format!("{start}{middle}{end}")))
        })
        .collect();
    towns.shuffle(&mut random);

    let headers =
        ["item\tlabel\n", "item\tlabel\n", "query\titem\tweight\n", "item\ttext\n", "label\tparent\n"];
    let [mut labels, mut answers, mut edges, mut texts, mut parents] = headers.map(String::from);
    let (mut titles, mut with_parent) = (HashSet::new(), HashSet::new());
    while titles.len() < PAGES {
        let mut skewed = |len: usize| (random.random::<f64>().powi(2) * len as f64) as usize;
        let ((kind, kinds, family, words), place, style) =
            (KINDS[skewed(KINDS.len())], skewed(towns.len()), STYLES[skewed(STYLES.len())]);
        let (town, country) = (&towns[place], countries[place % countries.len()]);
        let title = format!("{}{town} {kind}", PREFIXES[skewed(PREFIXES.len())]);
        if !titles.insert(title.clone()) {
            continue;
        }
        let (year, restored) = (random.random_range(1050..1950), random.random_range(1200..2020));
        let (one, many) = (kind.to_lowercase(), kinds.to_lowercase());

        // Editors forget some categories, so even a right guess is sometimes counted wrong.
        for (chance, label, parent) in [
            (1.0, kinds.to_string(), family.to_string()),
            (0.9, format!("{kinds} in {country}"), format!("Landmarks in {country}")),
            (0.7, format!("{style} {many}"), format!("{style} architecture")),
            (0.6, format!("Buildings in {town}"), format!("Landmarks in {country}")),
            (0.9, format!("{year} establishments"), format!("Establishments of the {}00s", year / 100)),
            (0.6, format!("Buildings restored in {restored}"), "Restored buildings".to_string()),
            (0.3, NOTES[random.random_range(0..NOTES.len())].to_string(), "Editors' notes".to_string()),
        ] {
            if random.random_bool(chance) {
                *(if titles.len() <= LABELLED { &mut labels } else { &mut answers }) +=
                    &format!("{title}\t{label}\n");
                if with_parent.insert(label.clone()) {
                    parents += &format!("{label}\t{parent}\n");
                }
            }
        }
        let [first, second] = [0, 0].map(|_| words[random.random_range(0..words.len())]);
        for (chance, query) in [
            (0.7, format!("{many} in {country}")),
            (0.5, format!("{style} {one}")),
            (0.6, format!("things to see in {town}")),
            (0.4, format!("{one} {first} {country}")),
            (0.3, format!("weekend trip {country}")),
            (1.0, title.clone()),
        ] {
            if random.random_bool(chance) {
                edges += &format!("{}\t{title}\t{}\n", query.to_lowercase(), random.random_range(1..30));
            }
        }
        let style = if random.random_bool(0.5) { style } else { "historic" };
        let place = if random.random_bool(0.6) { format!("{town}, {country}") } else { town.clone() };
        texts += &format!(
            "{title}\t{title} is a {style} {one} in {place}. Visitors come for its {first} and stay for the story of the {second}.\n"
        );
    }
    [
        ("labels.tsv", labels),
        ("answers.tsv", answers),
        ("edges.tsv", edges),
        ("texts.tsv", texts),
        ("parents.tsv", parents),
    ]
}

//! The real odds of the pairs that a rule gives each probability.
//!
//! An audit's scores are multiples of odds, so they magnify a rule's errors near 1, where a point of
//! probability is no matter to the rule itself. Isotonic regression on its held-out pairs takes those out.

/// Bands of log-odds of this width are pooled from the start.
const BAND: f64 = 0.5;
/// Log-odds beyond this are a float's rounding.
const REACH: f64 = 16.0;
/// Each band has this many imagined pairs that bear the rule out.
const IMAGINED: f64 = 2.0;
/// Past the outermost bands, log-odds move by this share of the rule's, which keeps their order.
const OUTER_SLOPE: f64 = 0.2;

fn log_odds(probability: f64) -> f64 {
    (probability / (1.0 - probability)).ln().clamp(-REACH, REACH)
}

#[derive(Clone, Copy, Default)]
struct Band {
    pairs: f64,
    hits: f64,
    /// The sum of the rule's log-odds.
    stated: f64,
}

impl Band {
    fn add(&mut self, other: Band) {
        self.pairs += other.pairs;
        self.hits += other.hits;
        self.stated += other.stated;
    }

    fn stated(self) -> f64 {
        self.stated / self.pairs
    }

    fn real(self) -> f64 {
        let imagined_hits = IMAGINED / (1.0 + (-self.stated()).exp());
        log_odds((self.hits + imagined_hits) / (self.pairs + IMAGINED))
    }
}

/// A rising curve from a rule's probabilities to real odds.
#[derive(Default)]
pub(super) struct RealOdds(Vec<Band>);

impl RealOdds {
    /// Learns from pairs' probabilities, each with whether it was a hit.
    pub fn fit(pairs: impl Iterator<Item = (f32, bool)>) -> Self {
        let mut all = vec![Band::default(); (2.0 * REACH / BAND) as usize + 1];
        for (probability, is_hit) in pairs {
            let stated = log_odds(probability.into());
            all[((stated + REACH) / BAND) as usize].add(Band { pairs: 1.0, hits: f64::from(is_hit), stated });
        }
        let mut rising: Vec<Band> = Vec::new();
        for mut band in all.into_iter().filter(|band| band.pairs > 0.0) {
            while let Some(before) = rising.pop_if(|before| before.real() >= band.real()) {
                band.add(before);
            }
            rising.push(band);
        }
        Self(rising)
    }

    pub fn of(&self, probability: f32) -> f64 {
        let stated = log_odds(probability.into());
        let (below, above) = self.0.split_at(self.0.partition_point(|band| band.stated() < stated));
        let real = match (below.last(), above.first()) {
            (Some(low), Some(high)) => {
                let way = (stated - low.stated()) / (high.stated() - low.stated());
                low.real() + way * (high.real() - low.real())
            }
            (Some(end), None) | (None, Some(end)) => end.real() + OUTER_SLOPE * (stated - end.stated()),
            (None, None) => stated,
        };
        real.exp()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::prelude::*;

    #[test]
    fn a_rule_that_is_too_sure_is_brought_back_in_the_same_order() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let pairs = (0..200_000).map(|_| {
            let probability: f32 = random.random();
            (probability, random.random::<f32>() < probability.min(0.8))
        });
        let odds = RealOdds::fit(pairs);
        for (probability, real) in [(0.2, 0.25), (0.5, 1.0), (0.95, 4.0)] {
            assert!((odds.of(probability) / real - 1.0).abs() < 0.15, "{} for {real}", odds.of(probability));
        }
        assert!((0..=1000).map(|step| odds.of(step as f32 / 1000.0)).is_sorted_by(|a, b| a < b));
    }
}

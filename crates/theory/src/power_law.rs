//! Fits count = scale · rank^−r to how often labels are proposed.

use labelprune_core::metrics::Counts;

/// A power law, and some of the points that it was fitted to.
#[derive(Clone, Debug)]
pub struct PowerLaw {
    /// The exponent r.
    pub exponent: f64,
    /// The fitted count of the first rank.
    pub scale: f64,
    /// Ranks from 1, evenly spaced on a log axis, with their counts.
    pub points: Vec<[f64; 2]>,
}

impl PowerLaw {
    /// Least squares on log axes, as in the paper, if two labels or more were proposed.
    pub fn fit(counts: &[Counts]) -> Option<Self> {
        let mut counts: Vec<u32> =
            counts.iter().map(|counts| counts.predicted()).filter(|&count| count > 0).collect();
        counts.sort_unstable_by(|a, b| b.cmp(a));
        let ranks = std::iter::successors(Some(1), |rank| Some(rank + 1 + rank / 8));
        let points: Vec<_> =
            ranks.map_while(|rank: usize| Some([rank as f64, f64::from(*counts.get(rank - 1)?)])).collect();
        let logs: Vec<_> = counts
            .iter()
            .zip(1u32..)
            .map(|(&count, rank)| [rank, count].map(|number| f64::from(number).ln()))
            .collect();
        let mean = |term: &dyn Fn(f64, f64) -> f64| {
            logs.iter().map(|&[x, y]| term(x, y)).sum::<f64>() / logs.len() as f64
        };
        let mean_x = mean(&|x, _| x);
        let mean_y = mean(&|_, y| y);
        let exponent = mean(&|x, y| (x - mean_x) * (mean_y - y)) / mean(&|x, _| (x - mean_x).powi(2));
        (points.len() > 1).then(|| Self { exponent, scale: (mean_y + exponent * mean_x).exp(), points })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulation::World;

    #[test]
    fn a_known_exponent_is_recovered_from_sampled_counts() {
        for exponent in [0.8, 1.3, 2.3] {
            let fitted = PowerLaw::fit(&World::power_law(1000, exponent, 1.0).draw(10_000_000, 1)).unwrap();
            assert!((fitted.exponent - exponent).abs() < 0.08, "{} for {exponent}", fitted.exponent);
        }
        assert!(PowerLaw::fit(&[Counts { tp: 3, fp: 0 }, Counts::default()]).is_none());
    }
}
